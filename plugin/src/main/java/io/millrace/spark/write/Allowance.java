package io.millrace.spark.write;

import io.millrace.spark.compat.SpillLimits;

/**
 * How much a task may hold of serialized records. It follows the writer that Spark would have used.
 *
 * @param unaskedBytes what it may hold before it asks the memory manager for any
 * @param mostBytes what it may hold in all
 * @param reported whether its memory and its spills show in the task's metrics
 */
record Allowance(long unaskedBytes, long mostBytes, int mostRecords, boolean reported) {
  /** What Spark holds for each partition that it streams: a file's buffer and two of LZ4's. */
  private static final long STREAM_BYTES = 96 * 1024;

  private static final long LEAST_FIXED = 1 << 20;
  private static final long MOST_FIXED = 32 << 20;

  static Allowance of(WriteTask task) {
    if (task.sparksWriter() == SparksWriter.BYPASS) {
      // Its streams take no execution memory, and their files are not spills.
      long fixed = Math.min(Math.max(task.partitions() * STREAM_BYTES, LEAST_FIXED), MOST_FIXED);
      return new Allowance(fixed, fixed, Integer.MAX_VALUE, false);
    }
    SpillLimits limits = task.options().spillLimits();
    return new Allowance(limits.unaskedBytes(), limits.mostBytes(), limits.mostRecords(), true);
  }
}
