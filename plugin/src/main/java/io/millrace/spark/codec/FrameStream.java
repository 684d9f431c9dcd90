package io.millrace.spark.codec;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.apache.spark.SparkConf;

/** The rows of a block that holds column frames, for a reader that knows only Spark's codec. */
final class FrameStream extends InputStream {
  private static final int BUFFER_BYTES = 8 * 1024;

  private final InputStream stored;
  private final Decompressor decompressor;
  private int position;
  private int limit;

  private FrameStream(InputStream stored, CodecKind kind, SparkConf conf) throws IOException {
    this.stored = stored;
    decompressor =
        new MixedDecompressor(
            new Buffered(stored), kind, ShuffleCodec.snappyFrameBytes(conf), Optional.empty());
    decompressor.open();
  }

  /** With this return type, the JVM verifies a caller without loading this class. */
  static InputStream open(InputStream stored, CodecKind kind, SparkConf conf) throws IOException {
    return new FrameStream(stored, kind, conf);
  }

  @Override
  public int read() throws IOException {
    return fill() ? Byte.toUnsignedInt(decompressor.buffer()[position++]) : -1;
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    if (length == 0 || !fill()) {
      return length == 0 ? 0 : -1;
    }
    int count = Math.min(length, available());
    System.arraycopy(decompressor.buffer(), position, target, offset, count);
    position += count;
    return count;
  }

  @Override
  public int available() {
    return Math.max(0, limit - position);
  }

  private boolean fill() throws IOException {
    while (position == limit) {
      limit = decompressor.fill();
      position = 0;
    }
    return position < limit;
  }

  @Override
  public void close() throws IOException {
    decompressor.release();
    stored.close();
  }

  /** A block whose length is not known. */
  private static final class Buffered extends Input {
    private final InputStream stream;
    private final ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES).limit(0);

    Buffered(InputStream stream) {
      this.stream = stream;
    }

    @Override
    public long unread() throws IOException {
      return current().hasRemaining() ? Long.MAX_VALUE : 0;
    }

    @Override
    protected ByteBuffer current() throws IOException {
      if (!buffer.hasRemaining()) {
        int count = stream.readNBytes(buffer.array(), 0, BUFFER_BYTES);
        buffer.clear().limit(count);
      }
      return buffer;
    }
  }
}
