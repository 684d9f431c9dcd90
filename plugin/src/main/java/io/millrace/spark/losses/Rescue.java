package io.millrace.spark.losses;

import com.github.benmanes.caffeine.cache.Caffeine;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.Standing;
import io.millrace.spark.copies.CopyMessage;
import io.millrace.spark.report.CopyReport;
import io.millrace.spark.storage.Storage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.spark.FetchFailed;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.MapStatus;
import org.apache.spark.scheduler.Schedulable;
import org.apache.spark.scheduler.SparkListenerBlockUpdated;
import org.apache.spark.scheduler.TaskSetManager;
import org.apache.spark.storage.BlockManagerId;
import org.apache.spark.storage.BlockUpdatedInfo;
import org.apache.spark.storage.ShuffleDataBlockId;
import org.apache.spark.storage.StorageLevel;

/** What happens at a loss, and ahead of a fetch failure. */
final class Rescue implements SchedulerHook.Losses {
  /** A standalone master reports a host's executors one by one, and the first takes all with it. */
  private static final Duration FOR_THE_WHOLE_HOST = Duration.ofMillis(100);

  private static final String ANY_EXECUTOR = "*";

  private final SparkContext context;
  private final Catalog catalog;
  private final Members members;
  private final Shuffles shuffles;
  private final Mover mover;
  private final LossLog log = new LossLog();
  private final Map<String, Boolean> lately = keptFor(Duration.ofMillis(500));
  private final Map<Long, Boolean> blamedMaps = keptFor(Duration.ofMinutes(1));
  private int badObjects;

  Rescue(SparkContext context, Catalog catalog, Members members, Shuffles shuffles) {
    this.context = context;
    this.catalog = catalog;
    this.members = members;
    this.shuffles = shuffles;
    this.mover =
        new Mover(
            (MapOutputTrackerMaster) context.env().mapOutputTracker(), catalog, members::addressOf);
  }

  /**
   * An output without a copy is then made again at its stage's end. But an indeterminate stage
   * would run again whole, and a barrier stage could be left with a part that never ends, so those
   * are left to Spark. The one answer holds for all running stages.
   */
  @Override
  public boolean mayKeepFinishedTasks() {
    members.refresh();
    boolean keeps = true;
    List<Integer> runOnlyWhole = new ArrayList<>();
    // The caller holds the scheduler's lock.
    for (TaskSetManager stage : taskSetsUnder(context.taskScheduler().rootPool()).toList()) {
      if (!stage.isZombie() && stage.taskSet().shuffleId().isDefined()) {
        int shuffleId = (Integer) stage.taskSet().shuffleId().get();
        if (stage.isBarrier() || shuffles.isKnownToWait(shuffleId)) {
          runOnlyWhole.add(shuffleId);
          keeps &= !stage.isBarrier() && !catalog.hasLostOutputs(shuffleId);
        }
      }
    }
    if (!keeps) {
      // Or a child stage could start on an output that its second attempt is about to replace.
      runOnlyWhole.forEach(mover::abandon);
    }
    return keeps;
  }

  @Override
  public void rescueOutputs() {
    if (context.master().startsWith("spark://")
        && members.haveSeveralHosts()
        && isNews(ANY_EXECUTOR)) {
      LockSupport.parkNanos(FOR_THE_WHOLE_HOST.toNanos());
    }
    Map<String, Standing> standings = members.refresh();
    Function<String, Standing> standingOf = name -> standings.getOrDefault(name, Standing.LOST);
    boolean servedByService = context.env().blockManager().externalShuffleServiceEnabled();
    move(
        status -> isLeaving(status, standings),
        from -> !servedByService && standingOf.apply(from) == Standing.LOST);
    log.close(name -> standingOf.apply(name) == Standing.LOST);
  }

  /**
   * The blamed output itself is made again, since it may have been damaged before it was copied.
   */
  void beforeFetchFailure(CopyMessage.Blame blame) {
    String holder = blame.holder();
    blamedMaps.put(blame.mapId(), true);
    // Spark's own reader takes the storage for its executor's disk.
    boolean isStored =
        listedPlace(blame.shuffleId(), blame.mapId()).filter(Storage.ADDRESS::equals).isPresent();
    if (holder.equals(Catalog.STORAGE) || (isStored && holder.equals(blame.reader()))) {
      catalog.removePlace(blame.shuffleId(), blame.mapId(), Catalog.STORAGE);
      if (isStored) {
        unlistStored(blame.mapId());
      }
    }
    if (!holder.equals(Catalog.STORAGE)) {
      catalog.removePlace(blame.shuffleId(), blame.mapId(), holder);
      if (isNews(holder)) {
        members.refresh();
        move(
            status ->
                status.mapId() != blame.mapId() && status.location().executorId().equals(holder),
            from -> false);
      }
    }
  }

  /**
   * For a reader that bypasses Millrace, which has sent no blame and has tried no copy. So even the
   * output that it failed at moves, as do those of all executors that have fallen silent.
   *
   * <p>Later attempts of the stage are left to Spark. Or outputs could move from one bad place to
   * another until the stage has no attempt left.
   */
  void onFetchFailure(FetchFailed failure, int stageAttempt) {
    if (stageAttempt > 0
        || failure.bmAddress() == null
        || blamedMaps.containsKey(failure.mapId())) {
      return;
    }
    String holder = failure.bmAddress().executorId();
    if (isNews(holder)) {
      Map<String, Standing> standings = members.refresh();
      move(
          status ->
              (status.location().executorId().equals(holder) || isLeaving(status, standings))
                  && !blamedMaps.containsKey(status.mapId()),
          from -> false);
    }
  }

  Optional<BlockManagerId> listedPlace(int shuffleId, long mapId) {
    return mover.listedPlace(shuffleId, mapId);
  }

  long[] release(CopyMessage.Evict evict) {
    return mover.release(evict.executor(), evict.shuffleId(), evict.mapIds());
  }

  CopyReport report() {
    return log.report(catalog.tally());
  }

  /**
   * One bad object costs one map. After a second, the storage is not trusted with any: a stage has
   * too few attempts to find them one by one.
   */
  private void unlistStored(long mapId) {
    boolean all = ++badObjects % 2 == 0;
    mover.unlist(
        status -> status.location().equals(Storage.ADDRESS) && (all || status.mapId() == mapId));
  }

  /** Losses come in bursts, and each task reports the same holder. */
  private boolean isNews(String executor) {
    return lately.putIfAbsent(executor, true) == null;
  }

  private void move(Predicate<MapStatus> mustLeave, Predicate<String> takesItsOutputs) {
    Set<Map.Entry<BlockManagerId, Integer>> newHolders = new HashSet<>();
    mover.move(
        mustLeave,
        (shuffleId, output, from, to) -> {
          if (to != null || takesItsOutputs.test(from.executorId())) {
            log.add(from, output, to != null);
          }
          if (to != null && !to.equals(Storage.ADDRESS)) {
            newHolders.add(Map.entry(to, shuffleId));
          }
        });
    // As after a migration, this keeps dynamic allocation from releasing them.
    for (Map.Entry<BlockManagerId, Integer> held : newHolders) {
      ShuffleDataBlockId some = new ShuffleDataBlockId(held.getValue(), 0, 0);
      context
          .listenerBus()
          .post(
              new SparkListenerBlockUpdated(
                  new BlockUpdatedInfo(held.getKey(), some, StorageLevel.DISK_ONLY(), 0, 0)));
    }
  }

  /** Spark's own {@code getSortedTaskSetQueue} leaves out those whose tasks are all launched. */
  private static Stream<TaskSetManager> taskSetsUnder(Schedulable node) {
    return node instanceof TaskSetManager tasks
        ? Stream.of(tasks)
        : node.schedulableQueue().stream().flatMap(Rescue::taskSetsUnder);
  }

  private static boolean isLeaving(MapStatus status, Map<String, Standing> standings) {
    String place = status.location().executorId();
    return !place.equals(Storage.ADDRESS.executorId())
        && !standings.getOrDefault(place, Standing.LOST).stays();
  }

  private static <K> Map<K, Boolean> keptFor(Duration time) {
    return Caffeine.newBuilder()
        .executor(Runnable::run)
        .expireAfterWrite(time)
        .<K, Boolean>build()
        .asMap();
  }
}
