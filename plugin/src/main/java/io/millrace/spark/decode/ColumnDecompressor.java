package io.millrace.spark.decode;

import io.millrace.columns.FrameReader;
import java.io.IOException;

/** Column frames, a frame's rows at a time. */
final class ColumnDecompressor implements Decompressor {
  private final Input input;
  private final FrameReader reader = new FrameReader();

  ColumnDecompressor(Input input) {
    this.input = input;
  }

  @Override
  public void open() {}

  @Override
  public int fill() throws IOException {
    return reader.read(input);
  }

  @Override
  public byte[] buffer() {
    return reader.bytes();
  }

  @Override
  public boolean verifies() {
    return true;
  }
}
