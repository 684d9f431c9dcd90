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

/** The blocks that Spark's own fetcher reads for us. Each keeps a decoder of its own. */
public final class SparkPath implements Iterator<InputStream> {
  private final ReadTask task;
  private final SparkEnv env = SparkEnv.get();
  private List<
          Tuple2<BlockManagerId, Seq<Tuple3<org.apache.spark.storage.BlockId, Object, Object>>>>
      waiting = new ArrayList<>();
  private scala.collection.@Nullable Iterator<Tuple2<org.apache.spark.storage.BlockId, InputStream>>
      fetching;

  public SparkPath(ReadTask task) {
    this.task = task;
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
      fetching =
          fetch(env.serializerManager()::wrapStream, task.options().detectCorrupt(), counted());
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

  /** One block as it lies on disk. Its length, and nothing else, goes to {@code metrics}. */
  static InputStream fetchRaw(Block block, ReadTask task, ShuffleReadMetricsReporter metrics) {
    SparkPath path = new SparkPath(task);
    path.add(List.of(block));
    // Spark's fetcher drops its reply once the task has ended, and then waits for ever.
    return task.interruptibly(() -> path.fetch((id, stream) -> stream, false, metrics).next()._2());
  }

  private scala.collection.Iterator<Tuple2<org.apache.spark.storage.BlockId, InputStream>> fetch(
      scala.Function2<org.apache.spark.storage.BlockId, InputStream, InputStream> decoder,
      boolean detectCorrupt,
      ShuffleReadMetricsReporter metrics) {
    var blocks = SparkVersion.seq(waiting).iterator();
    waiting = new ArrayList<>();
    ReadOptions options = task.options();
    return new ShuffleBlockFetcherIterator(
            task.context(),
            env.blockManager().blockStoreClient(),
            env.blockManager(),
            env.mapOutputTracker(),
            blocks,
            decoder,
            options.maxBytesInFlight(),
            options.maxRequestsInFlight(),
            options.maxBlocksInFlightPerPeer(),
            options.maxBytesToMemory(),
            options.maxAttemptsOnNettyOom(),
            detectCorrupt,
            detectCorrupt && options.detectCorruptEarly(),
            detectCorrupt && options.checksums(),
            options.checksumAlgorithm(),
            metrics,
            /* doBatchFetch= */ false, // Batches are made before blocks come here.
            new SystemClock())
        .toCompletionIterator();
  }

  private static Tuple3<org.apache.spark.storage.BlockId, Object, Object> listed(Block block) {
    return new Tuple3<>(block.sparkId(), block.estimate(), block.mapIndex());
  }

  /** The task's metrics, with bytes and blocks counted by path on their way there. */
  private ShuffleReadMetricsReporter counted() {
    Class<ShuffleReadMetricsReporter> type = ShuffleReadMetricsReporter.class;
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              switch (method.getName()) {
                case "incRemoteBytesRead" -> task.usage().add(Route.NETTY, 0, (Long) arguments[0]);
                case "incLocalBytesRead" ->
                    task.usage().add(Route.SAME_HOST, 0, (Long) arguments[0]);
                case "incRemoteBlocksFetched" ->
                    task.usage().add(Route.NETTY, (Long) arguments[0], 0);
                case "incLocalBlocksFetched" ->
                    task.usage().add(Route.SAME_HOST, (Long) arguments[0], 0);
                default -> {}
              }
              return method.invoke(task.metrics(), arguments);
            }));
  }
}
