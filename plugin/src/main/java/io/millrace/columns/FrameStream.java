package io.millrace.columns;

import java.io.IOException;
import java.io.InputStream;

/** The stream of rows that a stream of frames stands for. */
public final class FrameStream extends InputStream {
  private final InputStream frames;
  private final FrameReader reader = new FrameReader();
  private int position;
  private int limit;

  public FrameStream(InputStream frames) {
    this.frames = frames;
  }

  @Override
  public int read() throws IOException {
    return fill() ? Byte.toUnsignedInt(reader.bytes()[position++]) : -1;
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    if (length == 0 || !fill()) {
      return length == 0 ? 0 : -1;
    }
    int count = Math.min(length, available());
    System.arraycopy(reader.bytes(), position, target, offset, count);
    position += count;
    return count;
  }

  @Override
  public int available() {
    return Math.max(0, limit - position);
  }

  private boolean fill() throws IOException {
    while (position == limit) {
      limit = reader.read(frames);
      position = 0;
    }
    return position < limit;
  }

  @Override
  public void close() throws IOException {
    frames.close();
  }
}
