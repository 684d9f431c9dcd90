package io.millrace.columns;

import io.millrace.columns.values.Values;
import java.util.zip.CRC32C;

/**
 * A frame's envelope: a byte with the version, the length of two sections, those, and a CRC-32C of
 * all that came before. The first section holds numbers and the second text. If the first is empty,
 * the frame is plain, and the second is a piece of the stream of rows.
 */
public final class Frame {
  /** No stream of Spark's four codecs starts with a byte from 0xc0 to 0xcf. */
  private static final int FAMILY = 0xc0;

  private static final int VERSION = 1;

  static final int FIRST_BYTE = FAMILY + VERSION;
  static final int LENGTH_BYTES = 3;
  static final int HASH_BYTES = Integer.BYTES;

  /** What a frame holds of the stream of rows. Its sections together are no longer. */
  static final int MOST_PLAIN = Values.MOST_BYTES;

  static final int MOST_STORED = MOST_PLAIN + 4 * LENGTH_BYTES;

  private Frame() {}

  /** Whether a frame of any version starts with this byte. */
  public static boolean startsWith(int firstByte) {
    return (firstByte & ~0x0f) == FAMILY;
  }

  static int hash(byte[] bytes, int start, int end) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, start, end - start);
    return (int) crc.getValue();
  }
}
