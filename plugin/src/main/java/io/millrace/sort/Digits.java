package io.millrace.sort;

/** Values as signed numbers that have the values' order. Equal values give equal digits. */
public final class Digits {
  /** The bytes of a string that one digit holds. */
  public static final int PIECE = Long.BYTES - 1;

  private Digits() {}

  /** SQL's order: both zeros are equal, and so are all NaNs, which come last. */
  public static long ofDouble(double value) {
    long bits = Double.doubleToLongBits(value + 0.0);
    return bits < 0 ? Long.MIN_VALUE - bits : bits;
  }

  public static long ofUnsigned(long value) {
    return value ^ Long.MIN_VALUE;
  }

  /**
   * A piece of a string, and then its length, which tells a zero byte from the string's end.
   *
   * @param bytes the string's next eight, the first highest; those past its end may be anything
   * @param remaining how many it has from the first of those on; at least 1
   */
  public static long ofPiece(long bytes, int remaining) {
    long piece = bytes & ~(-1L >>> (Math.min(remaining, PIECE) * Byte.SIZE));
    return ofUnsigned(piece | Math.min(remaining, PIECE + 1));
  }

  /** For a string that has ended. */
  public static long ofNoPiece() {
    return ofUnsigned(0);
  }
}
