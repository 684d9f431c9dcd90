package io.millrace.spark.write;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import org.xerial.snappy.Snappy;
import org.xerial.snappy.SnappyCodec;

/**
 * Snappy, with nothing allocated for a block: a header, then frames that each follow their stored
 * length. The library's own stream writes the header only once.
 */
final class SnappyFormat implements FrameCompressor.Format {
  private final int frameBytes;
  private final OutputStream target;
  private final ByteBuffer frame;

  SnappyFormat(OutputStream target, int frameBytes) {
    this.frameBytes = checked(frameBytes);
    this.target = target;
    frame = ByteBuffer.allocate(Integer.BYTES + Snappy.maxCompressedLength(this.frameBytes));
  }

  /** The library's own limits. */
  private static int checked(int frameBytes) {
    if (frameBytes > 512 << 20) {
      throw new IllegalArgumentException(
          "spark.io.compression.snappy.blockSize is %d bytes: use at most 512m."
              .formatted(frameBytes));
    }
    return Math.max(frameBytes, 1024);
  }

  @Override
  public int frameBytes() {
    return frameBytes;
  }

  @Override
  public void writeStart() throws IOException {
    SnappyCodec.currentHeader.writeHeader(target);
  }

  @Override
  public void writeFrame(byte[] plain, int length) throws IOException {
    int packed = Snappy.compress(plain, 0, length, frame.array(), Integer.BYTES);
    target.write(frame.putInt(0, packed).array(), 0, Integer.BYTES + packed);
  }
}
