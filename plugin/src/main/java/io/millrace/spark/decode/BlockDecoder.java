package io.millrace.spark.decode;

import io.millrace.columns.Frame;
import io.millrace.spark.codec.Encryption;
import io.millrace.spark.source.ReadOptions;
import java.io.IOException;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;

/** Decrypts and decompresses one block after another, as Spark's settings say. */
final class BlockDecoder implements Decompressor {
  private final @Nullable DecryptedInput decrypted;
  private final Input input;
  private final Decompressor codec;

  /** Null where a block's first byte tells nothing, or where the codec's stream reads frames. */
  private final @Nullable Decompressor columns;

  private Decompressor decompressor;
  private final boolean allowsTrailer;

  BlockDecoder(BlockInput stored, Encryption encryption, ReadOptions options, TaskContext task) {
    decrypted = encryption.isOn() ? new DecryptedInput(stored, encryption) : null;
    input = decrypted == null ? stored : decrypted;
    codec = newDecompressor(input, options, task);
    columns =
        options.codec().kind().isSparks() && !options.detectCorruptEarly()
            ? new ColumnDecompressor(input)
            : null;
    decompressor = codec;
    allowsTrailer = options.codec().isForeign();
  }

  private static Decompressor newDecompressor(Input input, ReadOptions options, TaskContext task) {
    if (options.detectCorruptEarly()) {
      return new CodecDecompressor(input, options);
    }
    return switch (options.codec().kind()) {
      case LZ4 -> new Lz4Decompressor(input);
      case LZF -> new LzfDecompressor(input);
      case SNAPPY -> new SnappyDecompressor(input, options.codec().snappyFrameBytes());
      case ZSTD -> new ZstdDecompressor(input, task);
      case NONE, FOREIGN -> new CodecDecompressor(input, options);
    };
  }

  @Override
  public void open() throws IOException {
    if (decrypted != null) {
      decrypted.open();
    }
    decompressor = columns != null && Frame.startsWith(input.peek()) ? columns : codec;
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
    codec.release();
  }

  @Override
  public boolean verifies() {
    return codec.verifies();
  }
}
