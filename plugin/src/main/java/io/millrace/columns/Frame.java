package io.millrace.columns;

import io.millrace.columns.values.Values;
import java.util.zip.CRC32C;

/**
 * A frame's envelope: its {@link FirstByte}, the length of two sections, those, and a CRC-32C of
 * all that came before. The first section holds numbers and the second text.
 */
final class Frame {
  static final int LENGTH_BYTES = 3;
  static final int HASH_BYTES = Integer.BYTES;

  /** What a frame holds of the stream of rows. Its sections together are no longer. */
  static final int MOST_PLAIN = Values.MOST_BYTES;

  static final int MOST_STORED = MOST_PLAIN + 4 * LENGTH_BYTES;

  private Frame() {}

  static int hash(byte[] bytes, int start, int end) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, start, end - start);
    return (int) crc.getValue();
  }
}
