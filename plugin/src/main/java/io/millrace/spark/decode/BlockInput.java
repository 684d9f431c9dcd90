package io.millrace.spark.decode;

import io.millrace.spark.source.Block;
import io.millrace.spark.source.BlockSource;
import io.millrace.spark.source.Slice;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.zip.Checksum;

/** The stored bytes of one block at a time. The stream ends where the block does. */
final class BlockInput extends InputStream {
  private final BlockSource source;
  private final Slice slice;
  private ByteBuffer joined = ByteBuffer.allocate(0);

  BlockInput(BlockSource source, Checksum checksum) {
    this.source = source;
    this.slice = new Slice(checksum);
  }

  /** Moves on from a block that was read to its end; false if it was the last. */
  boolean nextBlock() {
    return source.next(slice);
  }

  Block block() {
    return slice.block();
  }

  long unread() {
    return slice.unread();
  }

  void skipRest() {
    while (!slice.endsBlock()) {
      nextSlice();
    }
    slice.bytes().position(slice.bytes().limit());
  }

  /** Skips the rest of the block, and gives the checksum of all of it. */
  long skipToChecksum() {
    skipRest();
    slice.retire();
    return slice.checksum();
  }

  /**
   * A buffer whose next bytes are the block's next {@code length}; the caller moves its position
   * past them. They are copied only if they lie in more than one slice.
   */
  ByteBuffer contiguous(int length) throws IOException {
    if (length > unread()) {
      throw new IOException("%d bytes are wanted where %d are left".formatted(length, unread()));
    }
    if (length == 0 || current().remaining() >= length) {
      return slice.bytes();
    }
    if (joined.capacity() < length) {
      joined = ByteBuffer.allocate(Math.max(length, 2 * joined.capacity()));
    }
    readNBytes(joined.array(), 0, length);
    return joined.clear().limit(length);
  }

  @Override
  public int read() {
    return unread() == 0 ? -1 : Byte.toUnsignedInt(current().get());
  }

  @Override
  public int read(byte[] target, int offset, int length) {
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
  public int available() {
    return (int) Math.min(unread(), Integer.MAX_VALUE);
  }

  /** The slice that holds the next byte, of which there must be one. */
  private ByteBuffer current() {
    while (!slice.bytes().hasRemaining()) {
      nextSlice();
    }
    return slice.bytes();
  }

  private void nextSlice() {
    slice.retire();
    if (!source.next(slice)) {
      throw new IllegalStateException("The source ended inside " + block().id());
    }
  }
}
