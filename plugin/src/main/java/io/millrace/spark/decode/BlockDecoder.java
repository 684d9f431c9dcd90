package io.millrace.spark.decode;

import io.millrace.spark.codec.Decompressor;
import io.millrace.spark.codec.Encryption;
import io.millrace.spark.codec.Input;
import io.millrace.spark.codec.MixedDecompressor;
import io.millrace.spark.codec.ShuffleCodec;
import io.millrace.spark.source.ReadOptions;
import java.io.IOException;
import java.util.Optional;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;

/** Decrypts and decompresses one block after another, as Spark's settings say. */
final class BlockDecoder implements Decompressor {
  private final @Nullable DecryptedInput decrypted;
  private final Input input;
  private final Decompressor decompressor;
  private final boolean allowsTrailer;

  BlockDecoder(BlockInput stored, Encryption encryption, ReadOptions options, TaskContext task) {
    decrypted = encryption.isOn() ? new DecryptedInput(stored, encryption) : null;
    input = decrypted == null ? stored : decrypted;
    ShuffleCodec codec = options.codec();
    decompressor =
        codec.kind().isSparks() && !options.detectCorruptEarly()
            ? new MixedDecompressor(
                input, codec.kind(), codec.snappyFrameBytes(), Optional.of(task))
            : new CodecDecompressor(input, options);
    allowsTrailer = codec.isForeign();
  }

  @Override
  public void open() throws IOException {
    if (decrypted != null) {
      decrypted.open();
    }
    decompressor.open();
  }

  @Override
  public int fill() throws IOException {
    int count = decompressor.fill();
    if (count < 0 && !allowsTrailer && input.unread() > 0) {
      throw new IOException("it ends %d bytes too soon".formatted(input.unread()));
    }
    return count;
  }

  @Override
  public byte[] buffer() {
    return decompressor.buffer();
  }

  @Override
  public void closeBlock() throws IOException {
    try {
      decompressor.closeBlock();
    } finally {
      if (decrypted != null) {
        decrypted.closeBlock();
      }
    }
  }

  @Override
  public void release() {
    decompressor.release();
  }

  @Override
  public boolean verifies() {
    return decompressor.verifies();
  }
}
