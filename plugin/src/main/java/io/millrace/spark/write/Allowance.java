package io.millrace.spark.write;

import io.millrace.spark.compat.SpillLimits;

/**
 * How much a task may hold of serialized records. It follows the writer that Spark would have used.
 *
 * @param streamed whether Spark would stream the records to files. That takes no execution memory,
 *     and the files are not reported as spills.
 */
record Allowance(long mostBytes, int mostRecords, boolean streamed) {
  /**
   * Spark holds 96 KiB for each partition that it streams: a file's buffer and two of LZ4's. The
   * last third is for what a block that pauses holds back.
   */
  private static final long STREAM_BYTES = 64 * 1024;

  private static final long LEAST_STREAMED = 1 << 20;
  private static final long MOST_STREAMED = 32 << 20;

  static Allowance of(WriteTask task) {
    if (task.stockBehaviour() == StockBehaviour.BYPASS) {
      return new Allowance(MOST_STREAMED, Integer.MAX_VALUE, true);
    }
    SpillLimits limits = task.options().spillLimits();
    return new Allowance(limits.mostBytes(), limits.mostRecords(), false);
  }

  /** Whether it may hold so many bytes, of so many partitions. */
  boolean permits(long bytes, int partitions) {
    return bytes <= mostBytes
        && (!streamed || bytes <= Math.max(LEAST_STREAMED, partitions * STREAM_BYTES));
  }
}
