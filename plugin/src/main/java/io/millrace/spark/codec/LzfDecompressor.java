package io.millrace.spark.codec;

import com.ning.compress.lzf.ChunkDecoder;
import com.ning.compress.lzf.LZFChunk;
import com.ning.compress.lzf.util.ChunkDecoderFactory;
import java.io.IOException;

/** LZF, with nothing allocated for a block. */
final class LzfDecompressor implements Decompressor {
  /** The decoder that Spark uses checks no bounds, so damage could make it crash the JVM. */
  private static final ChunkDecoder LZF = ChunkDecoderFactory.safeInstance();

  private final Input input;
  private byte[] stored = new byte[0];
  private byte[] plain = new byte[0];

  LzfDecompressor(Input input) {
    this.input = input;
  }

  @Override
  public void open() {
    if (plain.length == 0) {
      // Not sooner: a task may hold many readers that wait their turn.
      stored = new byte[LZFChunk.MAX_HEADER_LEN + LZFChunk.MAX_CHUNK_LEN];
      plain = new byte[LZFChunk.MAX_CHUNK_LEN];
    }
  }

  @Override
  public int fill() throws IOException {
    try {
      return LZF.decodeChunk(input, stored, plain);
    } catch (ArrayIndexOutOfBoundsException e) {
      throw new IOException("Stream is corrupted", e);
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
