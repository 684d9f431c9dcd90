package io.millrace.serve;

import io.millrace.wire.BlockId;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * The part of an index that is read and cached at once: where some partitions start, and where the
 * last of them ends. Spark has no limit on partitions, so a whole index may be of any size.
 */
final class IndexPage {
  private static final int PARTITIONS = 512;

  /** What the cache counts for an entry, beside its offsets. */
  private static final int OVERHEAD_BYTES = 512;

  private final MapOutput output;
  private final int firstPartition;
  private final long[] offsets;

  /** A page past the end of the index is empty. */
  IndexPage(MapOutput output, int number) throws IOException {
    this.output = output;
    this.firstPartition = number * PARTITIONS;
    long partitions = Math.min(output.partitions() - firstPartition, PARTITIONS);
    this.offsets = new long[partitions > 0 ? (int) partitions + 1 : 0];
    ByteBuffer bytes = ByteBuffer.allocate(offsets.length * Long.BYTES);
    try (OpenFile index = output.openIndex()) {
      index.readUpTo((long) firstPartition * Long.BYTES + bytes.capacity(), bytes);
    }
    bytes.flip().asLongBuffer().get(offsets);
  }

  /** The number of the page that says where the block starts. */
  static int firstOf(BlockId block) {
    return block.startReduce() / PARTITIONS;
  }

  /** The number of the page that says where the block ends. */
  static int lastOf(BlockId block) {
    return (block.endReduce() - 1) / PARTITIONS;
  }

  MapOutput output() {
    return output;
  }

  /** Where that partition starts in the data file, and the one before it ends. */
  long offset(int partition) {
    return offsets[partition - firstPartition];
  }

  int weight() {
    return OVERHEAD_BYTES + offsets.length * Long.BYTES;
  }
}
