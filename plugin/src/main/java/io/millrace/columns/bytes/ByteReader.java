package io.millrace.columns.bytes;

/** Reads what a {@link ByteWriter} wrote. The array must reach a word past the end. */
public final class ByteReader {
  /** Deeper than any writer goes, and far from a stack overflow. */
  private static final int DEEPEST = 64;

  private final byte[] bytes;
  private final int end;
  private int position;
  private int depth;

  public ByteReader(byte[] bytes, int start, int end) {
    this.bytes = bytes;
    this.position = start;
    this.end = end;
  }

  public byte[] bytes() {
    return bytes;
  }

  public int remaining() {
    return end - position;
  }

  /** Passes so many bytes, and gives where they start in {@link #bytes}. */
  public int take(int length) {
    Malformed.unless(length >= 0 && length <= remaining());
    position += length;
    return position - length;
  }

  public int readByte() {
    return Byte.toUnsignedInt(bytes[take(1)]);
  }

  public int readCount(int most) {
    int count = 0;
    for (int shift = 0, next = 0x80; next > 0x7f; shift += 7) {
      Malformed.unless(shift < 28);
      next = readByte();
      count |= (next & 0x7f) << shift;
    }
    Malformed.unless(count <= most);
    return count;
  }

  public long readLow(int length) {
    Malformed.unless(length <= Words.BYTES);
    return length == 0 ? 0 : Words.get(bytes, take(length)) & (-1L >>> (-length * Byte.SIZE));
  }

  /** Begins a column, which may lie inside another. */
  public void enter() {
    Malformed.unless(++depth <= DEEPEST);
  }

  public void leave() {
    depth--;
  }
}
