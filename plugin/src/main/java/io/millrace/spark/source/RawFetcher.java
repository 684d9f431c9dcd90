package io.millrace.spark.source;

import io.millrace.spark.compat.SparkVersion;
import java.io.InputStream;
import java.util.List;
import org.apache.spark.shuffle.ShuffleReadMetricsReporter;
import scala.Tuple3;

/** Blocks of other hosts that Spark's own fetcher brings, as they lie on disk. */
final class RawFetcher {
  record Fetched(org.apache.spark.storage.BlockId id, long length, InputStream stream) {}

  private final ReadTask task;
  private final SparksQueue queue;
  private long lastLength;

  RawFetcher(ReadTask task, ShuffleReadMetricsReporter metrics) {
    this.task = task;
    this.queue = new SparksQueue(task, metrics, this::onMetric, /* decodes= */ false);
  }

  /** Adds blocks of one executor. */
  void add(List<Block> blocks) {
    if (!blocks.isEmpty()) {
      queue.add(
          blocks.get(0).holder(),
          SparkVersion.seq(blocks.stream().map(RawFetcher::listed).toList()));
    }
  }

  /** Starts fetching what was added, unless earlier blocks are still unread. */
  void start() {
    queue.start();
  }

  boolean hasNext() {
    return queue.hasNext();
  }

  Fetched next() {
    lastLength = 0; // Spark tells it only by a metric.
    // Spark's fetcher drops its reply once the task has ended, and then waits for ever.
    var next = task.interruptibly(queue::next);
    return new Fetched(next._1(), lastLength, next._2());
  }

  private void onMetric(String metric, long amount) {
    if (metric.equals("incRemoteBytesRead")) {
      lastLength = amount;
    }
  }

  private static Tuple3<org.apache.spark.storage.BlockId, Object, Object> listed(Block block) {
    return new Tuple3<>(block.sparkId(), block.estimate(), block.mapIndex());
  }
}
