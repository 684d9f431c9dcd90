package io.millrace.spark.write;

import io.millrace.spark.codec.ShuffleCodec;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.spark.SparkEnv;
import org.apache.spark.io.CompressionCodec;
import org.apache.spark.serializer.SerializerManager;

/** Compresses and encrypts one block after another, as Spark's settings say. */
final class BlockEncoder implements AutoCloseable {
  private final BlockStream encryptor;
  private final BlockStream compressor;
  private boolean closed;

  BlockEncoder(ShuffleCodec codec, OutputStream target) {
    SerializerManager streams = SparkEnv.get().serializerManager();
    BlockStream stored =
        new BlockStream() {
          @Override
          public void write(byte[] bytes, int offset, int length) throws IOException {
            // What a codec still writes as it is released belongs to no block.
            if (!closed) {
              target.write(bytes, offset, length);
            }
          }
        };
    encryptor = WrappedStream.forEachBlock(() -> streams.wrapForEncryption(stored));
    compressor = newCompressor(codec, encryptor);
  }

  private static BlockStream newCompressor(ShuffleCodec codec, BlockStream target) {
    CompressionCodec instance = codec.instance().orElse(null);
    if (instance == null) {
      return WrappedStream.forEachBlock(() -> target);
    } else if (codec.isLz4()) {
      return new Lz4Compressor(target, codec.lz4FrameBytes());
    } else if (codec.isContinuous()) {
      return WrappedStream.forAllBlocks(() -> instance.compressedContinuousOutputStream(target));
    }
    return WrappedStream.forEachBlock(() -> instance.compressedOutputStream(target));
  }

  /** Takes the current block's serialized records. */
  OutputStream plain() {
    return compressor;
  }

  /** Takes parts of the current block that are compressed already, before any that are not. */
  OutputStream compressed() {
    return encryptor;
  }

  void endBlock() throws IOException {
    compressor.endBlock();
    encryptor.endBlock();
  }

  @Override
  public void close() {
    closed = true;
    compressor.release();
    encryptor.release();
  }
}
