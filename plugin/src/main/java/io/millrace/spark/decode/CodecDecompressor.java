package io.millrace.spark.decode;

import io.millrace.spark.codec.Decompressor;
import io.millrace.spark.codec.Input;
import io.millrace.spark.source.ReadOptions;
import java.io.IOException;
import java.io.InputStream;
import org.apache.spark.util.Utils;

/** Any codec or none, through the stream that the codec makes for each block. */
final class CodecDecompressor implements Decompressor {
  private final Input input;
  private final ReadOptions options;
  private byte[] buffer = new byte[0];
  private InputStream stream = InputStream.nullInputStream();

  CodecDecompressor(Input input, ReadOptions options) {
    this.input = input;
    this.options = options;
  }

  @Override
  public void open() throws IOException {
    if (buffer.length == 0) {
      buffer =
          new byte[32 * 1024]; // Not sooner: a task may hold many readers that wait their turn.
    }
    stream =
        options.codec().instance().map(codec -> codec.compressedInputStream(input)).orElse(input);
    // Stored bytes that nothing decodes show no damage, however early they are read.
    if (options.detectCorruptEarly() && !(stream instanceof BlockInput)) {
      stream = Utils.copyStreamUpTo(stream, options.maxBytesInFlight() / 3);
    }
  }

  @Override
  public int fill() throws IOException {
    return stream.read(buffer);
  }

  @Override
  public byte[] buffer() {
    return buffer;
  }

  @Override
  public void closeBlock() throws IOException {
    InputStream used = stream;
    stream = InputStream.nullInputStream();
    used.close();
  }

  @Override
  public boolean verifies() {
    return false;
  }
}
