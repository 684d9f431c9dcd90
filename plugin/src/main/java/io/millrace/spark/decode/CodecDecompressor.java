package io.millrace.spark.decode;

import io.millrace.spark.source.ReadOptions;
import java.io.IOException;
import java.io.InputStream;
import org.apache.spark.serializer.SerializerManager;
import org.apache.spark.util.Utils;

/** Any codec, and IO encryption, through the streams that Spark makes for each block. */
final class CodecDecompressor implements Decompressor {
  private final BlockInput input;
  private final SerializerManager codecs;
  private final ReadOptions options;
  private byte[] buffer = new byte[0];
  private InputStream stream = InputStream.nullInputStream();

  CodecDecompressor(BlockInput input, SerializerManager codecs, ReadOptions options) {
    this.input = input;
    this.codecs = codecs;
    this.options = options;
  }

  @Override
  public void open() throws IOException {
    if (buffer.length == 0) {
      buffer =
          new byte[32 * 1024]; // Not sooner: a task may hold many readers that wait their turn.
    }
    stream = codecs.wrapStream(input.block().sparkId(), input);
    if (options.detectCorruptEarly() && !stream.equals(input)) {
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
