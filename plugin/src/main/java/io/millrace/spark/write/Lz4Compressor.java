package io.millrace.spark.write;

import static io.millrace.spark.codec.Lz4Frame.HEADER_BYTES;
import static io.millrace.spark.codec.Lz4Frame.MAGIC;
import static io.millrace.spark.codec.Lz4Frame.STORED_LZ4;
import static io.millrace.spark.codec.Lz4Frame.STORED_PLAIN;

import io.millrace.spark.codec.Lz4Frame;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;

/**
 * Spark's default codec, with nothing allocated for a block. The library's own stream cannot be
 * used again after a block's end.
 */
final class Lz4Compressor extends BlockStream {
  private static final LZ4Compressor LZ4 = LZ4Factory.fastestInstance().fastCompressor();

  private final OutputStream target;
  private final byte[] plain;
  private final ByteBuffer frame;

  /** Tells a reader that no frame is longer than {@code 1024 << level}. */
  private final int level;

  private int filled;

  Lz4Compressor(OutputStream target, int frameBytes) {
    if (frameBytes < 64 || frameBytes > 32 << 20) {
      throw new IllegalArgumentException(
          "spark.io.compression.lz4.blockSize is %d bytes: use a size from 64b to 32m."
              .formatted(frameBytes));
    }
    this.target = target;
    plain = new byte[frameBytes];
    frame = ByteBuffer.allocate(HEADER_BYTES + LZ4.maxCompressedLength(frameBytes));
    frame.putLong(MAGIC).order(ByteOrder.LITTLE_ENDIAN);
    level = Integer.SIZE - Integer.numberOfLeadingZeros((frameBytes - 1) / 1024);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    for (int done = 0; done < length; ) {
      if (filled == plain.length) {
        writeFrame();
      }
      int count = Math.min(length - done, plain.length - filled);
      System.arraycopy(bytes, offset + done, plain, filled, count);
      filled += count;
      done += count;
    }
  }

  @Override
  void endBlock() throws IOException {
    if (filled > 0) {
      writeFrame();
      writeHeader(STORED_PLAIN, 0, 0);
    }
  }

  private void writeFrame() throws IOException {
    int hash = Lz4Frame.hash(plain, filled);
    int packed = LZ4.compress(plain, 0, filled, frame.array(), HEADER_BYTES);
    if (packed < filled) {
      writeHeader(STORED_LZ4, packed, hash);
      target.write(frame.array(), HEADER_BYTES, packed);
    } else {
      writeHeader(STORED_PLAIN, filled, hash);
      target.write(plain, 0, filled);
    }
    filled = 0;
  }

  private void writeHeader(int method, int storedLength, int hash) throws IOException {
    frame.position(Long.BYTES).put((byte) (method | level));
    frame.putInt(storedLength).putInt(filled).putInt(hash);
    target.write(frame.array(), 0, HEADER_BYTES);
  }
}
