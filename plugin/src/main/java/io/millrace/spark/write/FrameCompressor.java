package io.millrace.spark.write;

import java.io.IOException;

/** Cuts each block into frames that are compressed one by one. */
abstract class FrameCompressor extends BlockStream {
  private final byte[] plain;
  private int filled;
  private boolean begun;

  FrameCompressor(int frameBytes) {
    plain = new byte[frameBytes];
  }

  /** Writes what comes before a block's first frame. */
  void writeStart() throws IOException {}

  abstract void writeFrame(byte[] plain, int length) throws IOException;

  /** Writes what comes after a block's last frame. */
  void writeEnd() throws IOException {}

  @Override
  public final void write(byte[] bytes, int offset, int length) throws IOException {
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
  final void endBlock() throws IOException {
    if (filled > 0) {
      passOn();
      writeEnd();
      begun = false;
    }
  }

  private void passOn() throws IOException {
    if (!begun) {
      writeStart();
      begun = true;
    }
    writeFrame(plain, filled);
    filled = 0;
  }
}
