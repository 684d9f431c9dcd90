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
final class Lz4Format implements FrameCompressor.Format {
  private static final LZ4Compressor LZ4 = LZ4Factory.fastestInstance().fastCompressor();

  private final int frameBytes;
  private final OutputStream target;
  private final ByteBuffer frame;

  /** Tells a reader that no frame is longer than {@code 1024 << level}. */
  private final int level;

  Lz4Format(OutputStream target, int frameBytes) {
    this.frameBytes = checked(frameBytes);
    this.target = target;
    frame = ByteBuffer.allocate(HEADER_BYTES + LZ4.maxCompressedLength(frameBytes));
    frame.putLong(MAGIC).order(ByteOrder.LITTLE_ENDIAN);
    level = Integer.SIZE - Integer.numberOfLeadingZeros((frameBytes - 1) / 1024);
  }

  private static int checked(int frameBytes) {
    if (frameBytes < 64 || frameBytes > 32 << 20) {
      throw new IllegalArgumentException(
          "spark.io.compression.lz4.blockSize is %d bytes: use a size from 64b to 32m."
              .formatted(frameBytes));
    }
    return frameBytes;
  }

  @Override
  public int frameBytes() {
    return frameBytes;
  }

  @Override
  public void writeFrame(byte[] plain, int length) throws IOException {
    int hash = Lz4Frame.hash(plain, length);
    int packed = LZ4.compress(plain, 0, length, frame.array(), HEADER_BYTES);
    if (packed < length) {
      writeHeader(STORED_LZ4, packed, length, hash);
      target.write(frame.array(), HEADER_BYTES, packed);
    } else {
      writeHeader(STORED_PLAIN, length, length, hash);
      target.write(plain, 0, length);
    }
  }

  @Override
  public void writeEnd() throws IOException {
    writeHeader(STORED_PLAIN, 0, 0, 0);
  }

  private void writeHeader(int method, int storedLength, int length, int hash) throws IOException {
    frame.position(Long.BYTES).put((byte) (method | level));
    frame.putInt(storedLength).putInt(length).putInt(hash);
    target.write(frame.array(), 0, HEADER_BYTES);
  }
}
