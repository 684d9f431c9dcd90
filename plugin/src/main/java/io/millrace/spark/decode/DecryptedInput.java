package io.millrace.spark.decode;

import io.millrace.spark.codec.Encryption;
import io.millrace.spark.codec.Input;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** A block's bytes after decryption. The stored ones stay as they are, for their checksum. */
final class DecryptedInput extends Input {
  private static final int LARGEST_BUFFER = 32 * 1024;

  private final BlockInput stored;
  private final Encryption encryption;
  private InputStream stream = InputStream.nullInputStream();
  private ByteBuffer buffer = ByteBuffer.allocate(0);

  /** The most that the stream may still give. */
  private long toCome;

  DecryptedInput(BlockInput stored, Encryption encryption) {
    this.stored = stored;
    this.encryption = encryption;
  }

  /** Begins the current block. */
  void open() throws IOException {
    stream = encryption.decrypt(stored);
    toCome = stored.unread();
    int wanted = (int) Math.min(toCome, LARGEST_BUFFER);
    if (buffer.capacity() < wanted) {
      buffer = ByteBuffer.allocate(Math.min(2 * wanted, LARGEST_BUFFER));
    }
    buffer.limit(0);
  }

  @Override
  public long unread() throws IOException {
    return current().remaining() + toCome;
  }

  @Override
  protected ByteBuffer current() throws IOException {
    if (!buffer.hasRemaining() && toCome > 0) {
      int count = stream.readNBytes(buffer.array(), 0, buffer.capacity());
      buffer.clear().limit(count);
      toCome = count < buffer.capacity() ? 0 : toCome - count;
    }
    return buffer;
  }

  void closeBlock() throws IOException {
    InputStream used = stream;
    stream = InputStream.nullInputStream();
    used.close();
  }
}
