package io.millrace.spark.source;

import static java.util.Objects.requireNonNull;

import io.millrace.spark.compat.SparkVersion;
import io.millrace.spark.report.Route;
import java.io.InputStream;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.SparkEnv;
import org.apache.spark.shuffle.ShuffleReadMetricsReporter;
import org.apache.spark.storage.BlockManagerId;
import org.apache.spark.storage.ShuffleBlockFetcherIterator;
import org.apache.spark.util.SystemClock;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;
import scala.Tuple3;
import scala.collection.Seq;

/** Blocks that Spark's own fetcher reads for us. */
public final class SparkPath implements Iterator<InputStream> {
  /** A block as it lies on disk. */
  record Fetched(org.apache.spark.storage.BlockId id, long length, InputStream stream) {}

  private final ReadTask task;
  private final ShuffleReadMetricsReporter metrics;
  private final boolean raw;
  private final SparkEnv env = SparkEnv.get();
  private List<
          Tuple2<BlockManagerId, Seq<Tuple3<org.apache.spark.storage.BlockId, Object, Object>>>>
      waiting = new ArrayList<>();
  private scala.collection.@Nullable Iterator<Tuple2<org.apache.spark.storage.BlockId, InputStream>>
      fetching;

  private long lastLength;

  private SparkPath(ReadTask task, ShuffleReadMetricsReporter metrics, boolean raw) {
    this.task = task;
    this.metrics = metrics;
    this.raw = raw;
  }

  /**
   * For blocks that no executor holds. Spark decodes them, since it then replaces a damaged merged
   * block by those that it was made of.
   */
  public static SparkPath decoding(ReadTask task) {
    return new SparkPath(task, task.metrics(), false);
  }

  /** For blocks of other hosts, to be read by {@link #nextRaw}. */
  static SparkPath raw(ReadTask task, ShuffleReadMetricsReporter metrics) {
    return new SparkPath(task, metrics, true);
  }

  /** Adds blocks as the map output tracker lists them. */
  public void add(
      BlockManagerId holder, Seq<Tuple3<org.apache.spark.storage.BlockId, Object, Object>> blocks) {
    waiting.add(new Tuple2<>(holder, blocks));
  }

  /** Adds blocks of one executor. */
  void add(List<Block> blocks) {
    if (!blocks.isEmpty()) {
      add(
          blocks.get(0).holder(),
          SparkVersion.seq(blocks.stream().map(SparkPath::listed).toList()));
    }
  }

  /** Starts fetching what was added, unless earlier blocks are still unread. */
  public void start() {
    if (!waiting.isEmpty() && (fetching == null || !fetching.hasNext())) {
      fetching = fetch();
    }
  }

  @Override
  public boolean hasNext() {
    start();
    return fetching != null && fetching.hasNext();
  }

  /** The next block, decrypted and decompressed. */
  @Override
  public InputStream next() {
    return requireNonNull(fetching).next()._2();
  }

  Fetched nextRaw() {
    // Spark's fetcher drops its reply once the task has ended, and then waits for ever.
    var next = task.interruptibly(() -> requireNonNull(fetching).next());
    return new Fetched(next._1(), lastLength, next._2());
  }

  private scala.collection.Iterator<Tuple2<org.apache.spark.storage.BlockId, InputStream>> fetch() {
    boolean detectCorrupt = !raw && task.options().detectCorrupt();
    var blocks = SparkVersion.seq(waiting).iterator();
    waiting = new ArrayList<>();
    ReadOptions options = task.options();
    return new ShuffleBlockFetcherIterator(
            task.context(),
            env.blockManager().blockStoreClient(),
            env.blockManager(),
            env.mapOutputTracker(),
            blocks,
            raw ? (id, stream) -> stream : env.serializerManager()::wrapStream,
            options.maxBytesInFlight(),
            options.maxRequestsInFlight(),
            options.maxBlocksInFlightPerPeer(),
            options.maxBytesToMemory(),
            options.maxAttemptsOnNettyOom(),
            detectCorrupt,
            detectCorrupt && options.detectCorruptEarly(),
            detectCorrupt && options.checksums(),
            options.checksumAlgorithm(),
            watched(),
            /* doBatchFetch= */ false, // Batches are made before blocks come here.
            new SystemClock())
        .toCompletionIterator();
  }

  private static Tuple3<org.apache.spark.storage.BlockId, Object, Object> listed(Block block) {
    return new Tuple3<>(block.sparkId(), block.estimate(), block.mapIndex());
  }

  /** Only through the metrics does Spark's fetcher tell a block's length, and its path. */
  private ShuffleReadMetricsReporter watched() {
    Class<ShuffleReadMetricsReporter> type = ShuffleReadMetricsReporter.class;
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              if (!raw) {
                count(method.getName(), arguments);
              } else if (method.getName().equals("incRemoteBytesRead")) {
                lastLength = (Long) arguments[0];
              }
              return method.invoke(metrics, arguments);
            }));
  }

  private void count(String metric, Object[] arguments) {
    switch (metric) {
      case "incRemoteBytesRead" -> task.usage().add(Route.NETTY, 0, (Long) arguments[0]);
      case "incLocalBytesRead" -> task.usage().add(Route.SAME_HOST, 0, (Long) arguments[0]);
      case "incRemoteBlocksFetched" -> task.usage().add(Route.NETTY, (Long) arguments[0], 0);
      case "incLocalBlocksFetched" -> task.usage().add(Route.SAME_HOST, (Long) arguments[0], 0);
      default -> {}
    }
  }
}
