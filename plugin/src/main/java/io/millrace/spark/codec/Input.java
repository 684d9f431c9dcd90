package io.millrace.spark.codec;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/**
 * The bytes of one block at a time. The stream ends where the block does. A buffer that it gives is
 * lent until its next call.
 */
public abstract class Input extends InputStream {
  private ByteBuffer joined = ByteBuffer.allocate(0);

  /** How many bytes are left. Where that is not known it may say more, but 0 at the end. */
  public abstract long unread() throws IOException;

  /**
   * A buffer that holds at least the next byte, of which there must be one. The caller moves its
   * position past those that it takes.
   */
  protected abstract ByteBuffer current() throws IOException;

  /** The next byte, which stays unread; -1 at the end. */
  public final int peek() throws IOException {
    if (unread() == 0) {
      return -1;
    }
    ByteBuffer bytes = current();
    return Byte.toUnsignedInt(bytes.get(bytes.position()));
  }

  /**
   * A buffer whose next bytes are the block's next {@code length}; the caller moves its position
   * past them. They are copied only if they lie in more than one buffer.
   */
  final ByteBuffer contiguous(int length) throws IOException {
    require(length, unread());
    if (length > 0 && current().remaining() >= length) {
      return current();
    }
    if (joined.capacity() < length) {
      joined = ByteBuffer.allocate(Math.max(length, 2 * joined.capacity()));
    }
    require(length, readNBytes(joined.array(), 0, length));
    return joined.clear().limit(length);
  }

  private static void require(int wanted, long left) throws IOException {
    if (wanted < 0 || wanted > left) {
      throw new IOException("%d bytes are wanted where %d are left".formatted(wanted, left));
    }
  }

  @Override
  public final int read() throws IOException {
    return unread() == 0 ? -1 : Byte.toUnsignedInt(current().get());
  }

  @Override
  public final int read(byte[] target, int offset, int length) throws IOException {
    if (unread() == 0) {
      return length == 0 ? 0 : -1;
    }
    ByteBuffer bytes = current();
    int count = Math.min(length, bytes.remaining());
    bytes.get(target, offset, count);
    return count;
  }

  /** All that is left, as for a file: a codec may take 0 for the end. */
  @Override
  public final int available() throws IOException {
    return (int) Math.min(unread(), Integer.MAX_VALUE);
  }
}
