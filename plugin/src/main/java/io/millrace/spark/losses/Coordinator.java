package io.millrace.spark.losses;

import static java.util.Objects.requireNonNull;

import io.millrace.catalog.Catalog;
import io.millrace.config.Settings;
import io.millrace.log.Loggers;
import io.millrace.membership.Registry;
import io.millrace.rules.CopyRules;
import io.millrace.spark.compat.SparkSettings;
import io.millrace.spark.compat.SparkVersion;
import io.millrace.spark.copies.CopyMessage;
import io.millrace.spark.report.CopyReport;
import io.millrace.spark.rpc.Endpoint;
import io.millrace.spark.storage.Storage;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.spark.ExecutorAllocationClient;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.rpc.RpcEndpointRef;
import org.apache.spark.scheduler.TaskSchedulerImpl;
import org.apache.spark.storage.BlockManagerId;
import org.apache.spark.util.ThreadUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import scala.Tuple2;

/** All that the driver does about copies. It has one only if the settings ask for them. */
public final class Coordinator {
  private static final Logger LOG = Loggers.of(Coordinator.class);
  private static final Duration BETWEEN_LOOKS = Duration.ofMillis(250);

  /**
   * A copy that lands after the clean-up would stay. A killed executor never says that it ended.
   */
  private static final Duration FOR_LAST_COPIES = Duration.ofSeconds(5);

  /** After so many looks, the outputs whose copies have failed are tried again. */
  private static final int LOOKS_BETWEEN_RETRIES = 120;

  private final SparkConf conf;
  private final Settings settings;
  private final Catalog catalog;
  private final Shuffles shuffles = new Shuffles();
  private final @Nullable StorageKeeper storage;
  private final ScheduledExecutorService timer =
      ThreadUtils.newDaemonSingleThreadScheduledExecutor("millrace-catalog");
  private volatile String obstacle;
  private volatile @Nullable Running running;
  private int looks;

  private record Running(
      Members members, Rescue rescue, CopyService service, Optional<IdleRelease> release) {}

  /**
   * Spark is still building its environment, and has not yet read its settings for allocation.
   *
   * @throws IllegalArgumentException if the storage cannot be written
   */
  public Coordinator(SparkConf conf, Settings settings) {
    this.conf = conf;
    this.settings = settings;
    obstacle =
        CopyRules.against(
                key -> SparkSettings.text(conf, key, ""), SparkVersion.carrierRules(conf, settings))
            .orElse("");
    boolean stored = CopyRules.areStored(settings);
    catalog = stored ? Catalog.onStorage() : Catalog.onExecutors();
    storage =
        stored ? new StorageKeeper(Storage.create(settings.get(Settings.COPIES_PATH), conf)) : null;
    if (stored && obstacle.isEmpty()) {
      conf.set("spark.dynamicAllocation.shuffleTracking.enabled", "true"); // See IdleRelease.
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It runs until stop().
  public void start(SparkContext context, Registry directory) {
    if (obstacle.isEmpty()) {
      obstacle = hook(context, directory).orElse("");
    }
    if (obstacle.isEmpty()) {
      long pause = BETWEEN_LOOKS.toMillis();
      timer.scheduleWithFixedDelay(this::look, pause, pause, TimeUnit.MILLISECONDS);
    } else {
      BiConsumer<String, Object> log = context.isLocal() ? LOG::info : LOG::warn;
      log.accept("Map outputs get no copies. {}", obstacle);
    }
    Endpoint.listen(context.env().rpcEnv(), CopyMessage.ENDPOINT, this::answer);
  }

  public void addShuffle(int shuffleId, ShuffleDependency<?, ?, ?> dependency) {
    shuffles.add(shuffleId, dependency);
    catalog.addShuffle(shuffleId);
  }

  public void removeShuffle(int shuffleId) {
    catalog.removeShuffle(shuffleId);
    shuffles.remove(shuffleId);
    deleteStored(shuffleId);
  }

  public CopyReport report() {
    Running now = running;
    return now == null ? CopyReport.none(obstacle) : now.rescue().report();
  }

  public void stop() {
    timer.shutdownNow();
    Running now = running;
    if (storage != null) {
      if (now != null) {
        now.members().openOrders().awaitNone(FOR_LAST_COPIES);
      }
      storage.deleteAll();
    }
  }

  private Optional<String> hook(SparkContext context, Registry directory) {
    if (!(context.schedulerBackend() instanceof ExecutorAllocationClient backend
        && context.taskScheduler() instanceof TaskSchedulerImpl scheduler)) {
      return Optional.of(
          "This application has no executors that Spark's own scheduler could lose.");
    }
    Members members = new Members(catalog, new Standings(backend, scheduler, directory));
    Rescue rescue = new Rescue(context, catalog, members, shuffles);
    Optional<String> refusal = SchedulerHook.install(context, rescue);
    if (refusal.isEmpty()) {
      FailureHook.install(context.env(), scheduler, rescue::onFetchFailure);
      CopyService service =
          new CopyService(
              catalog,
              members,
              shuffles,
              rescue,
              settings.get(Settings.TIMEOUT),
              this::deleteStored);
      running = new Running(members, rescue, service, releaseIdleExecutors(context));
    }
    return refusal;
  }

  /** With a shuffle service, Spark tracks no shuffles, and releases executors anyway. */
  private Optional<IdleRelease> releaseIdleExecutors(SparkContext context) {
    if (storage == null
        || context.executorAllocationManager().isEmpty()
        || SparkSettings.isOn(conf, "spark.shuffle.service.enabled")) {
      return Optional.empty();
    }
    IdleRelease release = new IdleRelease(context, catalog);
    context.listenerBus().addToManagementQueue(release);
    return Optional.of(release);
  }

  private void answer(Object message, Consumer<Object> reply) {
    Running now = running;
    if (message instanceof Tuple2<?, ?> hello) {
      if (now != null) {
        now.members().add((BlockManagerId) hello._1(), (RpcEndpointRef) hello._2());
      }
      String directory = storage == null ? "" : storage.directory();
      reply.accept(CopyMessage.JSON.write(new CopyMessage.Terms(now != null, directory)));
    } else if (now != null) {
      now.service().answer(CopyMessage.JSON.read((String) message, CopyMessage.class), reply);
    } else {
      reply.accept(false); // To a task that ended before its executor had heard the terms.
    }
  }

  private void look() {
    try {
      Running now = requireNonNull(running);
      now.members().refresh();
      catalog.repair(/* evenIfUnchanged= */ ++looks % LOOKS_BETWEEN_RETRIES == 0);
      now.members().sendOrders();
      now.release().ifPresent(IdleRelease::lookSoon);
    } catch (Exception | LinkageError e) { // It would end all later looks.
      LOG.debug("The catalog was not brought up to date.", e);
    }
  }

  private void deleteStored(int shuffleId) {
    if (storage != null) {
      storage.deleteSoon(shuffleId);
    }
  }
}
