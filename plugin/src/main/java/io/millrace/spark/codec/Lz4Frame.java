package io.millrace.spark.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import net.jpountz.xxhash.XXHash32;
import net.jpountz.xxhash.XXHashFactory;

/**
 * The format of Spark's default codec. A frame's header is the magic, a token, and three
 * little-endian integers: the stored length, the plain length and a hash of the plain bytes. An
 * empty frame ends what one compressor wrote, and more frames may follow it.
 */
public final class Lz4Frame {
  public static final long MAGIC = ByteBuffer.wrap("LZ4Block".getBytes(UTF_8)).getLong();
  public static final int HEADER_BYTES = 21;

  /**
   * The token's upper half. Its lower half says that no frame is longer than 1024 shifted by it.
   */
  public static final int STORED_PLAIN = 0x10;

  public static final int STORED_LZ4 = 0x20;

  private static final XXHash32 HASH = XXHashFactory.fastestInstance().hash32();

  private Lz4Frame() {}

  public static int hash(byte[] plain, int length) {
    return HASH.hash(plain, 0, length, 0x9747b28c) & 0x0fffffff;
  }
}
