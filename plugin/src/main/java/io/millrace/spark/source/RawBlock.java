package io.millrace.spark.source;

import io.millrace.metrics.Counter;
import io.millrace.spark.report.Route;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.zip.Checksum;
import org.apache.spark.executor.TempShuffleReadMetrics;
import org.apache.spark.network.util.JavaUtils;

/** One block that Spark's fetcher has brought, as it lies on its holder's disk. */
final class RawBlock implements BlockSource {
  private final Block block;
  private final InputStream stream;
  private final long length;
  private final ReadTask task;
  private long offset;

  RawBlock(Block block, RawFetcher.Fetched fetched, ReadTask task) {
    this.block = block;
    this.stream = fetched.stream();
    this.length = fetched.length();
    this.task = task;
    if (length == 0) {
      close();
      throw block.fetchFailed(
          "Spark's fetcher brought nothing of %s, which is not empty.".formatted(block.id()), null);
    }
  }

  /**
   * The rest of a block that a carrier began, after {@code last}, which is retired. Spark's fetcher
   * cannot start at an offset, so the length and the first part must match what the reader has had.
   */
  static RawBlock resuming(SliceCursor last, ReadTask task) {
    Block block = last.block();
    long start = System.nanoTime();
    // The task's own metrics have counted this block already.
    RawFetcher fetcher = new RawFetcher(task, new TempShuffleReadMetrics());
    fetcher.add(
        List.of(
            new Block(
                block.holder(), block.id(), block.mapIndex(), last.blockLength(), block.batch())));
    fetcher.start();
    RawBlock rest = new RawBlock(block, fetcher.next(), task);
    task.waitedSince(start);
    if (rest.length != last.blockLength() || rest.checksumUpTo(last) != last.checksum()) {
      throw block.fetchFailed(
          "Block %s changed on executor %s while it was read."
              .formatted(block.id(), block.holder().executorId()),
          null);
    }
    task.usage().add(Route.SPARKS_FETCHER, 0, last.blockLength() - last.end());
    task.executor().metrics().increment(Counter.BLOCKS_RESUMED);
    return rest;
  }

  @Override
  public boolean next(SliceCursor slice) {
    if (offset == length) {
      return false;
    }
    long start = offset;
    slice.set(block, length, start, read(slice, length));
    return true;
  }

  private long checksumUpTo(SliceCursor last) {
    Checksum checksum = task.options().newChecksum();
    while (offset < last.end()) {
      checksum.update(read(last, last.end()));
    }
    return checksum.getValue();
  }

  private ByteBuffer read(SliceCursor slice, long end) {
    ByteBuffer buffer = slice.space(end - offset);
    int count = buffer.remaining();
    try {
      if (stream.readNBytes(buffer.array(), buffer.arrayOffset(), count) < count) {
        throw new EOFException("it ends early");
      } else if (offset + count == length && stream.read() >= 0) {
        throw new IOException("it is longer than Spark's fetcher said");
      }
    } catch (IOException e) {
      task.checkAlive();
      throw block.fetchFailed(
          "Could not read %s by Spark's fetcher: %s".formatted(block.id(), e), e);
    }
    offset += count;
    return buffer;
  }

  @Override
  public void close() {
    JavaUtils.closeQuietly(stream);
  }
}
