package io.millrace.spark.write;

import io.millrace.spark.codec.Encryption;
import java.io.IOException;
import java.io.OutputStream;
import java.util.function.UnaryOperator;
import org.apache.spark.SparkEnv;

/** Compresses and encrypts one block after another, as Spark's settings say. */
final class BlockEncoder implements AutoCloseable {
  private final BlockStream encryptor;
  private final BlockStream compressor;
  private boolean closed;

  BlockEncoder(WriteTask task, OutputStream target) {
    this(task::newCompressor, Encryption.of(SparkEnv.get()), target);
  }

  BlockEncoder(UnaryOperator<BlockStream> compression, Encryption encryption, OutputStream target) {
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
    encryptor = WrappedStream.forEachBlock(() -> encryption.encrypt(stored));
    compressor = compression.apply(encryptor);
  }

  /** Takes the current block's serialized records. */
  BlockStream plain() {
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
