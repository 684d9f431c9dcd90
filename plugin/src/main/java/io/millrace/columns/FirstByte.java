package io.millrace.columns;

/** What tells a column frame from a stream of Spark's codec. It is built for Java 8. */
public final class FirstByte {
  /** No stream of Spark's four codecs starts with a byte from 0xc0 to 0xcf. */
  private static final int FAMILY = 0xc0;

  private static final int VERSION = 2;

  public static final int FRAME = FAMILY + VERSION;

  /** In the place of a frame, this byte announces a stream of Spark's codec. */
  public static final int CODEC_FOLLOWS = FAMILY + 0x0f;

  private FirstByte() {}

  /** Whether it starts a frame of any version, or is {@link #CODEC_FOLLOWS}. */
  public static boolean isOurs(int firstByte) {
    return (firstByte & ~0x0f) == FAMILY;
  }
}
