package io.millrace.spark.write;

import java.io.IOException;
import java.io.OutputStream;

/**
 * Compresses all blocks of one map task. It takes a block's serialized records between {@link
 * #begin} and {@link #endBlock}.
 */
abstract class Compression extends BlockStream {
  /** Begins the partition's block, or goes on with it after a pause. */
  abstract void begin(int partition, OutputStream target);

  /**
   * Lets other blocks pass. It holds back what Spark's open stream for this block would, so that a
   * pause costs no bytes.
   */
  abstract void pause() throws IOException;

  @Override
  abstract void endBlock() throws IOException;

  /** Drops what it holds of unfinished blocks. It may still be used afterwards. */
  @Override
  abstract void release();

  /** How many bytes more Spark's codec would have stored of the partition. */
  long saved(int partition) {
    return 0;
  }

  /** Whether the block, of this length in all, would be much shorter if it were written again. */
  boolean regrets(int partition, long length) {
    return false;
  }

  /** Before a block is written again. */
  void forget(int partition) {}
}
