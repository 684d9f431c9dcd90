package io.millrace.spark.codec;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.xerial.snappy.Snappy;
import org.xerial.snappy.SnappyCodec;

/**
 * Snappy, with nothing allocated for a block: a header, then frames that each follow their stored
 * length. Another header comes wherever two streams were joined.
 */
final class SnappyDecompressor implements Decompressor {
  private static final long MAGIC = ByteBuffer.wrap(SnappyCodec.getMagicHeader()).getLong();

  /** Allowed whatever the setting says, since it may have changed after Spark's codec read it. */
  private static final int PLAUSIBLE_FRAME_BYTES = 32 << 20;

  private final Input input;
  private final int frameBytes;
  private byte[] stored = new byte[0];
  private byte[] plain = new byte[0];

  SnappyDecompressor(Input input, int frameBytes) {
    this.input = input;
    this.frameBytes = Math.max(frameBytes, PLAUSIBLE_FRAME_BYTES);
  }

  @Override
  public void open() throws IOException {
    readHeader();
  }

  @Override
  public int fill() throws IOException {
    int first = input.peek();
    if (first < 0) {
      return -1;
    } else if (first == MAGIC >>> 56) { // As a length, it would be negative.
      readHeader();
      return 0;
    }
    int storedLength = input.contiguous(Integer.BYTES).getInt();
    check(storedLength > 0 && storedLength <= input.unread());
    if (stored.length < storedLength) {
      check(storedLength <= Snappy.maxCompressedLength(frameBytes));
      stored = new byte[roomFor(storedLength)];
    }
    // A copy, since a window may change under a reader whose task has ended.
    check(input.readNBytes(stored, 0, storedLength) == storedLength);
    return unpack(storedLength);
  }

  private void readHeader() throws IOException {
    ByteBuffer header = input.contiguous(SnappyCodec.HEADER_SIZE);
    check(header.getLong() == MAGIC);
    check(header.getInt() >= SnappyCodec.MINIMUM_COMPATIBLE_VERSION);
    header.getInt(); // The oldest version that can read it, which the library ignores too.
  }

  /** The native code writes as many bytes as the frame claims, whatever room there is. */
  private int unpack(int storedLength) throws IOException {
    int length = Snappy.uncompressedLength(stored, 0, storedLength);
    check(length >= 0 && length <= frameBytes);
    if (plain.length < length) {
      check(Snappy.isValidCompressedBuffer(stored, 0, storedLength));
      plain = new byte[roomFor(length)];
    }
    return Snappy.uncompress(stored, 0, storedLength, plain, 0);
  }

  /** A little more spares a slightly larger frame another array. */
  private static int roomFor(int length) {
    return length + Math.min(length, 4096);
  }

  private static void check(boolean holds) throws IOException {
    if (!holds) {
      throw new IOException("Stream is corrupted");
    }
  }

  @Override
  public byte[] buffer() {
    return plain;
  }

  @Override
  public boolean verifies() {
    return false;
  }
}
