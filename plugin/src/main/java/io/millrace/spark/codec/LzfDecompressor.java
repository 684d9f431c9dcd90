package io.millrace.spark.codec;

import com.ning.compress.lzf.LZFChunk;
import io.millrace.columns.bytes.Words;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;

/**
 * LZF, with nothing allocated for a block. The library's quick decoder, which Spark uses, checks no
 * bounds, so damage could crash the JVM, and its safe one copies byte by byte. This one copies
 * words, and the JVM checks each.
 */
final class LzfDecompressor implements Decompressor {
  /** Copies move whole words, and so reach past their end. */
  private static final int SLACK = LZFChunk.MAX_LITERAL;

  private static final int LONG_MATCH = 7;

  private final DataInputStream input;
  private byte[] stored = new byte[0];
  private byte[] plain = new byte[0];

  LzfDecompressor(Input input) {
    this.input = new DataInputStream(input);
  }

  @Override
  public void open() {
    if (plain.length == 0) {
      // Not sooner: a task may hold many readers that wait their turn.
      stored = new byte[LZFChunk.MAX_CHUNK_LEN + SLACK];
      plain = new byte[LZFChunk.MAX_CHUNK_LEN + SLACK];
    }
  }

  @Override
  public int fill() throws IOException {
    try {
      return readChunk();
    } catch (EOFException | IndexOutOfBoundsException e) {
      // A deserializer would take an EOFException for the end of its rows.
      throw new IOException("Stream is corrupted", e);
    }
  }

  /** A chunk is "ZV", its type, its stored length, and if it is compressed its plain length. */
  private int readChunk() throws IOException {
    int first = input.read();
    if (first < 0) {
      return -1;
    }
    int type = first == LZFChunk.BYTE_Z && input.read() == LZFChunk.BYTE_V ? input.read() : -1;
    int storedLength = input.readUnsignedShort();
    if (type == LZFChunk.BLOCK_TYPE_NON_COMPRESSED) {
      input.readFully(plain, 0, storedLength);
      return storedLength;
    }
    int length = input.readUnsignedShort();
    input.readFully(stored, 0, storedLength);
    if (type != LZFChunk.BLOCK_TYPE_COMPRESSED || expand(stored, plain, length) != storedLength) {
      throw new IOException("Stream is corrupted");
    }
    return length;
  }

  /** Gives how many stored bytes make exactly so many plain ones, or -1. */
  private static int expand(byte[] stored, byte[] plain, int end) {
    int from = 0;
    int to = 0;
    while (to < end) {
      int control = Byte.toUnsignedInt(stored[from++]);
      int length = control >>> 5;
      if (length == 0) {
        length = control + 1;
        copyWords(stored, from, plain, to, length);
        from += length;
      } else {
        length += 2 + (length == LONG_MATCH ? Byte.toUnsignedInt(stored[from++]) : 0);
        int distance = ((control & 0x1f) << Byte.SIZE) + Byte.toUnsignedInt(stored[from++]) + 1;
        repeat(plain, distance, to, length);
      }
      to += length;
    }
    return to == end ? from : -1;
  }

  private static void repeat(byte[] plain, int distance, int to, int length) {
    if (distance >= Words.BYTES) {
      copyWords(plain, to - distance, plain, to, length);
    } else {
      for (int i = to; i < to + length; i++) {
        plain[i] = plain[i - distance];
      }
    }
  }

  private static void copyWords(byte[] source, int from, byte[] target, int to, int length) {
    Words.set(target, to, Words.get(source, from));
    for (int done = Words.BYTES; done < length; done += Words.BYTES) {
      Words.set(target, to + done, Words.get(source, from + done));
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
