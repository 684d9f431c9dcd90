package io.millrace.columns;

import io.millrace.columns.bytes.Words;

/**
 * One or more whole rows that fit a frame, as they lie in the stream.
 *
 * @param words how many each row has at least
 * @param last whether the stream ends with them
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record Piece(byte[] bytes, int[] starts, int[] lengths, int rows, int words, boolean last) {
  /** {@link #churn} looks at about one byte in so many. */
  private static final int SKIPPED = 16;

  private static final int FEWEST_SEEN = 512;
  private static final long LOW_BITS = 0x7f7f7f7f7f7f7f7fL;

  /** Where the first row's length stands. */
  public int start() {
    return starts[0] - Integer.BYTES;
  }

  public int end() {
    return starts[rows - 1] + lengths[rows - 1];
  }

  public int length() {
    return end() - start();
  }

  /**
   * How much a row differs from the one before, from 0 to 1, by a sample. A codec pays for each
   * word that differs and for each byte of it, even where a column makes next to nothing of them.
   */
  public double churn() {
    int pairs = Math.max(1, (int) ((long) rows * (FEWEST_SEEN + length() / SKIPPED) / length()));
    pairs = Math.min(pairs, rows - 1);
    long cost = 0;
    long seen = 0;
    for (int pair = 0; pair < pairs; pair++) {
      // Unevenly spread, so that no period hides from them.
      int row = 1 + (int) ((Integer.toUnsignedLong(pair * 0x9e3779b9) * (rows - 1)) >>> 32);
      int length = Math.min(lengths[row - 1], lengths[row]);
      for (int at = 0; at < length; at += Words.BYTES) {
        long change = Words.get(bytes, starts[row - 1] + at) ^ Words.get(bytes, starts[row] + at);
        int changed = Long.bitCount((((change & LOW_BITS) + LOW_BITS) | change) & ~LOW_BITS);
        cost += changed + 2L * Math.min(changed, 1);
      }
      seen += length;
    }
    return seen == 0 ? 1 : cost / (1.25 * seen);
  }
}
