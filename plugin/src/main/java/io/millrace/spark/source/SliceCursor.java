package io.millrace.spark.source;

import static java.util.Objects.requireNonNull;

import io.millrace.fetch.FlowControl;
import java.nio.ByteBuffer;
import java.util.zip.Checksum;
import org.jspecify.annotations.Nullable;

/** The part of a block that is being read. Sources fill one instance again and again. */
public final class SliceCursor {
  /** The most that a source reads from a file or a stream at a time. */
  private static final int LARGEST_SPACE = 256 * 1024;

  private static final int CHECKSUM_STEP = 8 * 1024;
  private static final ByteBuffer NOTHING = ByteBuffer.allocate(0);

  private final Checksum checksum;
  private @Nullable Block block;
  private long blockLength;
  private long end;
  private ByteBuffer bytes = NOTHING;
  private int start;
  private ByteBuffer space = NOTHING;
  private long given;

  public SliceCursor(Checksum checksum) {
    this.checksum = checksum;
  }

  /** Lends what remains of {@code bytes}, until the source is next called. */
  public void set(Block block, long blockLength, long offset, ByteBuffer bytes) {
    if (offset == 0) {
      checksum.reset();
    }
    this.block = block;
    this.blockLength = blockLength;
    this.end = offset + bytes.remaining();
    this.bytes = bytes;
    this.start = bytes.position();
  }

  /**
   * Room for the next slice, of up to {@code wanted} bytes. It grows with what was read, since a
   * task may have thousands of readers open. It is kept here since sources stay reachable until the
   * task ends, and a reader that was abandoned must hold no buffer.
   */
  ByteBuffer space(long wanted) {
    int length = (int) Math.min(wanted, Math.min(LARGEST_SPACE, FlowControl.earned(given)));
    given += length;
    if (space.capacity() < length) {
      // Twice the size spares a slightly larger block another array.
      space = ByteBuffer.allocate(Math.max(length, Math.min(2 * length, LARGEST_SPACE)));
    }
    return space.clear().limit(length);
  }

  public Block block() {
    return requireNonNull(block);
  }

  /** The unread bytes. The reader moves their position. */
  public ByteBuffer bytes() {
    return bytes;
  }

  public long blockLength() {
    return blockLength;
  }

  /** The offset in the block at which this slice ends. */
  public long end() {
    return end;
  }

  /** The unread bytes of the block, in this slice and in those to come. */
  public long unread() {
    return blockLength - end + bytes.remaining();
  }

  public boolean endsBlock() {
    return end == blockLength;
  }

  /**
   * Adds the slice to the block's checksum and lets go of its bytes. A block's last slice needs
   * this only after a fault, so a block of one slice costs no checksum.
   */
  public void retire() {
    // Only compiled callers get the JVM's fast checksums, and few large calls are never compiled.
    int limit = bytes.limit();
    for (bytes.position(start); bytes.position() < limit; ) {
      checksum.update(bytes.limit(Math.min(limit, bytes.position() + CHECKSUM_STEP)));
    }
    bytes = NOTHING;
    start = 0;
  }

  /** The checksum of the block's retired slices. */
  public long checksum() {
    return checksum.getValue();
  }
}
