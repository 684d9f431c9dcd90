package io.millrace.columns.bytes;

import java.util.Arrays;

/** Bytes that grow at their end. A word can always be written past it. */
public final class ByteWriter {
  /** Room for a frame, whether or not it compresses. Doubling past it would waste as much. */
  private static final int FULL_FRAME = 130 * 1024;

  private byte[] bytes = new byte[256];
  private int size;

  public byte[] bytes() {
    return bytes;
  }

  public int size() {
    return size;
  }

  public void clear() {
    size = 0;
  }

  /** Adds so many bytes, for the caller to fill, and gives where they start in {@link #bytes}. */
  public int extend(int length) {
    int start = size;
    size += length;
    if (size + Words.BYTES > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(size + Words.BYTES, roomier()));
    }
    return start;
  }

  private int roomier() {
    return bytes.length < FULL_FRAME ? Math.min(2 * size, FULL_FRAME) : size + size / 8;
  }

  public void truncate(int newSize) {
    size = newSize;
  }

  public void writeByte(int value) {
    int at = extend(1);
    bytes[at] = (byte) value;
  }

  /** Seven bits to a byte, the lowest first. */
  public void writeCount(int count) {
    for (; count > 0x7f; count >>>= 7) {
      writeByte(count | 0x80);
    }
    writeByte(count);
  }

  /** The number's lowest bytes. */
  public void writeLow(long number, int length) {
    int at = extend(length);
    Words.set(bytes, at, number);
  }

  public void write(byte[] source, int from, int length) {
    int at = extend(length);
    System.arraycopy(source, from, bytes, at, length);
  }
}
