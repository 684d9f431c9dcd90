package io.millrace.spark.source;

import io.millrace.metrics.Counter;
import io.millrace.spark.report.Route;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.zip.Checksum;
import org.apache.spark.executor.TempShuffleReadMetrics;
import org.apache.spark.network.util.JavaUtils;

/**
 * The rest of a block that UCX began. Netty cannot start at an offset, so it fetches the whole
 * block, whose length and first part must match what the reader has had.
 */
final class ResumedBlock implements BlockSource {
  private final Block block;
  private final InputStream stream;

  /** Goes on after {@code last}, which is retired. */
  ResumedBlock(SliceCursor last, ReadTask task) {
    block = last.block();
    long start = System.nanoTime();
    // The task's own metrics have counted this block already.
    TempShuffleReadMetrics fetched = new TempShuffleReadMetrics();
    Block exact =
        new Block(block.holder(), block.id(), block.mapIndex(), last.blockLength(), block.batch());
    stream = SparkPath.fetchRaw(exact, task, fetched);
    task.waitedSince(start);
    if (fetched.remoteBytesRead() != last.blockLength()
        || checksumOfFirst(last, task.options().newChecksum()) != last.checksum()) {
      throw block.fetchFailed(
          "Block %s changed on executor %s while it was read."
              .formatted(block.id(), block.holder().executorId()),
          null);
    }
    task.usage().add(Route.NETTY, 0, last.blockLength() - last.end());
    task.executor().metrics().increment(Counter.BLOCKS_RESUMED);
  }

  @Override
  public boolean next(SliceCursor slice) {
    if (slice.endsBlock()) {
      return false;
    }
    slice.set(
        block, slice.blockLength(), slice.end(), read(slice, slice.blockLength() - slice.end()));
    return true;
  }

  private long checksumOfFirst(SliceCursor last, Checksum checksum) {
    for (long left = last.end(); left > 0; ) {
      ByteBuffer part = read(last, left);
      left -= part.remaining();
      checksum.update(part);
    }
    return checksum.getValue();
  }

  private ByteBuffer read(SliceCursor slice, long atMost) {
    int length = (int) Math.min(atMost, SliceCursor.LARGEST_SPACE);
    ByteBuffer buffer = slice.space(length);
    try {
      if (stream.readNBytes(buffer.array(), buffer.arrayOffset(), length) < length) {
        throw new EOFException("it ends early");
      }
    } catch (IOException e) {
      throw block.fetchFailed("Could not read %s over Netty: %s".formatted(block.id(), e), e);
    }
    return buffer;
  }

  @Override
  public void close() {
    JavaUtils.closeQuietly(stream);
  }
}
