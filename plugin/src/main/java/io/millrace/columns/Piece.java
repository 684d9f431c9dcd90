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
  /** {@link #texture} looks at about one byte in so many. */
  private static final int SKIPPED = 24;

  private static final int FEWEST_SEEN = 256;
  private static final int SEEN_OF_A_ROW = 64;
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
   * What a codec pays for, even where a column makes next to nothing of it. Each is about a share
   * of the bytes.
   *
   * @param churn how much a row differs from the one before
   * @param density how much it differs from zeros
   */
  public record Texture(double churn, double density) {}

  /** By a sample of the rows. */
  public Texture texture() {
    // Of wide rows it takes only some words, so that it still sees many rows.
    int stride = 1 + length() / rows / SEEN_OF_A_ROW;
    long wanted = (long) stride * rows * (FEWEST_SEEN + length() / SKIPPED) / length();
    long pairs = Math.min(Math.max(1, wanted), rows - 1);
    long churn = 0;
    long density = 0;
    long seen = 0;
    for (int pair = 0; pair < pairs; pair++) {
      // Unevenly spread, so that no period hides from them.
      int row = 1 + (int) ((Integer.toUnsignedLong(pair * 0x9e3779b9) * (rows - 1)) >>> 32);
      int length = Math.min(lengths[row - 1], lengths[row]);
      for (int at = pair % stride * Words.BYTES; at < length; at += stride * Words.BYTES) {
        long word = Words.get(bytes, starts[row] + at);
        churn += cost(word ^ Words.get(bytes, starts[row - 1] + at));
        density += cost(word);
        seen++;
      }
    }
    double most = seen * (double) cost(-1);
    return seen == 0 ? new Texture(1, 1) : new Texture(churn / most, density / most);
  }

  /** Each byte that is not zero costs one, and the match that it ends two. */
  private static int cost(long word) {
    int set = Long.bitCount((((word & LOW_BITS) + LOW_BITS) | word) & ~LOW_BITS);
    return set + 2 * Math.min(set, 1);
  }
}
