package io.millrace.spark.write;

import java.io.IOException;
import java.util.function.Supplier;

/** Cuts each block into frames that are compressed one by one. */
final class FrameCompressor extends BlockStream {
  /** It keeps nothing from one frame to the next, so compressors may share it. */
  interface Format {
    int frameBytes();

    /** Writes what comes before a block's first frame. */
    default void writeStart() throws IOException {}

    void writeFrame(byte[] plain, int length) throws IOException;

    /** Writes what comes after a block's last frame. */
    default void writeEnd() throws IOException {}
  }

  private final Format format;
  private final byte[] plain;
  private int filled;
  private boolean begun;

  private FrameCompressor(Format format) {
    this.format = format;
    plain = new byte[format.frameBytes()];
  }

  static Supplier<BlockStream> of(Format format) {
    return () -> new FrameCompressor(format);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    for (int done = 0; done < length; ) {
      if (filled == plain.length) {
        passOn();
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
      passOn();
      format.writeEnd();
      begun = false;
    }
  }

  private void passOn() throws IOException {
    if (!begun) {
      format.writeStart();
      begun = true;
    }
    format.writeFrame(plain, filled);
    filled = 0;
  }
}
