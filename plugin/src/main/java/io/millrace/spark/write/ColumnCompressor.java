package io.millrace.spark.write;

import io.millrace.columns.Compressor;
import io.millrace.columns.FrameWriter;
import io.millrace.spark.codec.CodecKind;
import io.millrace.spark.codec.ShuffleCodec;
import java.io.IOException;
import java.io.OutputStream;

/** Stores SQL rows as column frames, in place of the codec's format. */
final class ColumnCompressor extends BlockStream {
  private final Compressor general;
  private final FrameWriter frames;

  ColumnCompressor(int fields, ShuffleCodec codec, OutputStream target) {
    general =
        codec.kind() == CodecKind.ZSTD ? Compressor.zstd(codec.zstdLevel()) : Compressor.lz4();
    frames = new FrameWriter(fields, general, target);
  }

  @Override
  void beginInsideRecord(long bytesLeft) {
    frames.beginInsideRow(bytesLeft);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    frames.write(bytes, offset, length);
  }

  @Override
  void endBlock() throws IOException {
    frames.flush();
  }

  @Override
  void release() {
    general.close();
  }
}
