package io.millrace.spark.codec;

import io.millrace.columns.FirstByte;
import io.millrace.columns.FrameReader;
import java.io.IOException;
import java.util.Optional;
import org.apache.spark.TaskContext;

/**
 * Blocks under one of Spark's four codecs. Each is a stream of that codec, or else any mix of
 * column frames and of such streams, each of which then follows {@link FirstByte#CODEC_FOLLOWS}.
 */
public final class MixedDecompressor implements Decompressor {
  private final Input input;
  private final Decompressor codec;
  private final FrameReader frames = new FrameReader();
  private boolean mixed;
  private boolean insideCodec;

  /** The end of the task frees what {@link #release} has not. */
  public MixedDecompressor(
      Input input, CodecKind kind, int snappyFrameBytes, Optional<TaskContext> task) {
    this.input = input;
    this.codec =
        switch (kind) {
          case LZ4 -> new Lz4Decompressor(input);
          case LZF -> new LzfDecompressor(input);
          case SNAPPY -> new SnappyDecompressor(input, snappyFrameBytes);
          case ZSTD -> new ZstdDecompressor(input, task);
          case NONE, FOREIGN -> throw new IllegalArgumentException(kind + " has no frames.");
        };
  }

  @Override
  public void open() throws IOException {
    mixed = FirstByte.isOurs(input.peek());
    insideCodec = !mixed;
    if (insideCodec) {
      codec.open();
    }
  }

  @Override
  public int fill() throws IOException {
    if (mixed && (!insideCodec || codec.isBetweenFrames())) {
      int next = input.peek();
      if (next == FirstByte.CODEC_FOLLOWS) {
        if (input.read() < 0 || input.unread() == 0) {
          throw new IOException("it ends before a stream that it announces");
        }
        insideCodec = true;
        codec.open();
      } else if (FirstByte.isOurs(next)) {
        insideCodec = false;
      }
    }
    return insideCodec ? codec.fill() : frames.read(input);
  }

  @Override
  public byte[] buffer() {
    return insideCodec ? codec.buffer() : frames.bytes();
  }

  @Override
  public void closeBlock() throws IOException {
    codec.closeBlock();
  }

  @Override
  public void release() {
    codec.release();
  }

  @Override
  public boolean verifies() {
    return codec.verifies();
  }
}
