package io.millrace.spark.write;

import com.ning.compress.lzf.LZFOutputStream;
import io.millrace.spark.codec.CodecKind;
import io.millrace.spark.codec.ShuffleCodec;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The format of Spark's codec. One compressor serves all blocks, wherever the settings allow it,
 * but a block that pauses keeps its own.
 */
final class CodecCompression extends Compression {
  private final Supplier<BlockStream> compressors;
  private final boolean writesInBackground;
  private final Map<Integer, BlockStream> paused = new HashMap<>();
  private OutputStream target = OutputStream.nullOutputStream();
  private @Nullable BlockStream current;
  private int partition;

  CodecCompression(ShuffleCodec codec) {
    writesInBackground = codec.kind() == CodecKind.LZF && codec.lzfParallel();
    compressors = compressors(codec, BlockStream.to(() -> target));
  }

  private static Supplier<BlockStream> compressors(ShuffleCodec codec, BlockStream out) {
    Supplier<BlockStream> sparks =
        () ->
            WrappedStream.forEachBlock(
                () -> codec.instance().orElseThrow().compressedOutputStream(out));
    return switch (codec.kind()) {
      case NONE -> () -> out;
      case LZ4 -> FrameCompressor.of(new Lz4Format(out, codec.lz4FrameBytes()));
      case SNAPPY -> FrameCompressor.of(new SnappyFormat(out, codec.snappyFrameBytes()));
      case LZF ->
          codec.lzfParallel()
              ? sparks
              : () ->
                  WrappedStream.forAllBlocks(
                      () -> new LZFOutputStream(out).setFinishBlockOnFlush(true));
      case ZSTD ->
          codec.zstdStrategy()
              ? sparks
              : () ->
                  WrappedStream.forAllBlocks(
                      () -> codec.instance().orElseThrow().compressedContinuousOutputStream(out));
      case FOREIGN -> sparks;
    };
  }

  @Override
  void begin(int partition, OutputStream target) {
    BlockStream own = paused.isEmpty() ? null : paused.remove(partition);
    if (own != null) {
      releaseCurrent();
      current = own;
    }
    this.partition = partition;
    this.target = target;
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    if (current == null) {
      current = compressors.get();
    }
    current.write(bytes, offset, length);
  }

  @Override
  void pause() throws IOException {
    if (writesInBackground) {
      endBlock(); // Its bytes could otherwise land in the next block.
    } else if (current != null) {
      paused.put(partition, current);
      current = null;
    }
  }

  @Override
  void endBlock() throws IOException {
    if (current != null) {
      current.endBlock();
    }
  }

  @Override
  void release() {
    releaseCurrent();
    paused.values().forEach(BlockStream::release);
    paused.clear();
  }

  private void releaseCurrent() {
    target = OutputStream.nullOutputStream(); // What a codec still writes belongs to no block.
    if (current != null) {
      current.release();
      current = null;
    }
  }
}
