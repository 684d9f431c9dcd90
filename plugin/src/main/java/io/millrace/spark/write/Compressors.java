package io.millrace.spark.write;

import com.ning.compress.lzf.LZFOutputStream;
import io.millrace.spark.codec.ShuffleCodec;
import java.io.OutputStream;

/** Chooses the compressor for a codec: one for all blocks, wherever the settings allow it. */
final class Compressors {
  private Compressors() {}

  /** The caller sees to {@link BlockStream#release}, which may still write to the target. */
  static BlockStream of(ShuffleCodec codec, BlockStream target) {
    return switch (codec.kind()) {
      case NONE -> WrappedStream.forEachBlock(() -> target);
      case LZ4 -> new Lz4Compressor(target, codec.lz4FrameBytes());
      case SNAPPY -> new SnappyCompressor(target, codec.snappyFrameBytes());
      case LZF ->
          codec.lzfParallel()
              ? sparks(codec, target)
              : WrappedStream.forAllBlocks(
                  () -> new LZFOutputStream(target).setFinishBlockOnFlush(true));
      case ZSTD ->
          codec.zstdStrategy()
              ? sparks(codec, target)
              : WrappedStream.forAllBlocks(
                  () -> codec.instance().orElseThrow().compressedContinuousOutputStream(target));
      case FOREIGN -> sparks(codec, target);
    };
  }

  private static BlockStream sparks(ShuffleCodec codec, OutputStream target) {
    return WrappedStream.forEachBlock(
        () -> codec.instance().orElseThrow().compressedOutputStream(target));
  }
}
