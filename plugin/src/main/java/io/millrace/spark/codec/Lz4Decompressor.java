package io.millrace.spark.codec;

import static io.millrace.spark.codec.Lz4Frame.HEADER_BYTES;
import static io.millrace.spark.codec.Lz4Frame.MAGIC;
import static io.millrace.spark.codec.Lz4Frame.STORED_LZ4;
import static io.millrace.spark.codec.Lz4Frame.STORED_PLAIN;

import java.io.IOException;
import java.nio.ByteBuffer;
import net.jpountz.lz4.LZ4Exception;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.lz4.LZ4SafeDecompressor;

/**
 * Spark's default codec, read where the bytes lie, with nothing allocated for a block. The
 * library's own stream copies each frame first, and cannot be used again after a block's end.
 */
final class Lz4Decompressor implements Decompressor {
  private static final LZ4SafeDecompressor LZ4 = LZ4Factory.fastestInstance().safeDecompressor();

  private final Input input;
  private ByteBuffer plain = ByteBuffer.allocate(0);

  Lz4Decompressor(Input input) {
    this.input = input;
  }

  @Override
  public void open() {}

  @Override
  public int fill() throws IOException {
    if (input.unread() == 0) {
      return -1;
    }
    ByteBuffer header = input.contiguous(HEADER_BYTES);
    long magic = header.getLong();
    int token = header.get();
    int storedLength = Integer.reverseBytes(header.getInt());
    int length = Integer.reverseBytes(header.getInt());
    int hash = Integer.reverseBytes(header.getInt());
    int method = token & 0xf0;
    int longest = 1024 << (token & 0x0f);
    check(magic == MAGIC && (method == STORED_PLAIN || method == STORED_LZ4));
    check(length >= 0 && length <= longest);
    if (length == 0) {
      check(storedLength == 0 && hash == 0);
      return 0;
    }
    // LZ4 grows incompressible bytes by less than 1 in 255, plus 16.
    check(storedLength > 0 && storedLength <= length + length / 255 + 16);
    unpack(method, storedLength, length);
    check(Lz4Frame.hash(plain.array(), length) == hash);
    return length;
  }

  private void unpack(int method, int storedLength, int length) throws IOException {
    if (plain.capacity() < length) {
      plain = ByteBuffer.allocate(Integer.highestOneBit(2 * length - 1));
    }
    if (method == STORED_PLAIN) {
      check(storedLength == length && input.readNBytes(plain.array(), 0, length) == length);
      return;
    }
    ByteBuffer stored = input.contiguous(storedLength);
    try {
      check(LZ4.decompress(stored, stored.position(), storedLength, plain, 0, length) == length);
    } catch (LZ4Exception e) {
      throw new IOException("Stream is corrupted", e);
    }
    stored.position(stored.position() + storedLength);
  }

  private static void check(boolean holds) throws IOException {
    if (!holds) {
      throw new IOException("Stream is corrupted");
    }
  }

  @Override
  public byte[] buffer() {
    return plain.array();
  }

  @Override
  public boolean verifies() {
    return true;
  }
}
