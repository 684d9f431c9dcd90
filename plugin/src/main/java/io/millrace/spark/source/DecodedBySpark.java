package io.millrace.spark.source;

import io.millrace.spark.report.Route;
import io.millrace.spark.report.Usage;
import java.io.InputStream;
import java.util.Iterator;
import org.apache.spark.storage.BlockManagerId;
import scala.Tuple3;
import scala.collection.Seq;

/**
 * Blocks that no executor holds. Spark decodes them, since it then replaces a damaged merged block
 * by those that it was made of.
 */
public final class DecodedBySpark implements Iterator<InputStream> {
  private final SparksQueue queue;

  public DecodedBySpark(ReadTask task) {
    queue =
        new SparksQueue(
            task,
            task.metrics(),
            (metric, amount) -> count(task.usage(), metric, amount),
            /* decodes= */ true);
  }

  /** Adds blocks as the map output tracker lists them. */
  public void add(
      BlockManagerId holder, Seq<Tuple3<org.apache.spark.storage.BlockId, Object, Object>> blocks) {
    queue.add(holder, blocks);
  }

  /** Starts fetching what was added. */
  public void start() {
    queue.start();
  }

  @Override
  public boolean hasNext() {
    return queue.hasNext();
  }

  /** The next block, decrypted and decompressed. */
  @Override
  public InputStream next() {
    return queue.next()._2();
  }

  private static void count(Usage usage, String metric, long amount) {
    switch (metric) {
      case "incRemoteBytesRead" -> usage.add(Route.SPARKS_FETCHER, 0, amount);
      case "incLocalBytesRead" -> usage.add(Route.SAME_HOST, 0, amount);
      case "incRemoteBlocksFetched" -> usage.add(Route.SPARKS_FETCHER, amount, 0);
      case "incLocalBlocksFetched" -> usage.add(Route.SAME_HOST, amount, 0);
      default -> {}
    }
  }
}
