package io.millrace.spark.write;

import io.millrace.spark.codec.CodecKind;
import io.millrace.spark.compat.SpillLimits;

/**
 * How much a task may hold of serialized records. It follows the writer that Spark would have used.
 *
 * @param streamed whether Spark would stream the records to files. That takes no execution memory,
 *     and the files are not reported as spills.
 * @param partitionBytes if so, the budget of each partition that has records
 */
record Allowance(long mostBytes, int mostRecords, boolean streamed, long partitionBytes) {
  /** Spark's buffer for each partition's file. */
  private static final long FILE_BUFFER = 32 * 1024;

  private static final long LEAST_STREAMED = 1 << 20;
  private static final long MOST_STREAMED = 32 << 20;

  static Allowance of(WriteTask task) {
    if (task.stockBehaviour() == StockBehaviour.BYPASS) {
      // Of the two buffers of these codecs' streams, a block that pauses here keeps only one.
      CodecKind codec = task.options().codec().kind();
      int buffers = codec == CodecKind.LZ4 || codec == CodecKind.SNAPPY ? 2 : 1;
      return new Allowance(MOST_STREAMED, Integer.MAX_VALUE, true, buffers * FILE_BUFFER);
    }
    SpillLimits limits = task.options().spillLimits();
    return new Allowance(limits.mostBytes(), limits.mostRecords(), false, 0);
  }

  /** Whether it may hold so many bytes, of so many partitions. */
  boolean permits(long bytes, int partitions) {
    return bytes <= mostBytes
        && (!streamed || bytes <= Math.max(LEAST_STREAMED, partitions * partitionBytes));
  }
}
