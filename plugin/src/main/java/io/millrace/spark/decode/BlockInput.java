package io.millrace.spark.decode;

import io.millrace.spark.codec.Input;
import io.millrace.spark.source.Block;
import io.millrace.spark.source.BlockSource;
import io.millrace.spark.source.SliceCursor;
import java.nio.ByteBuffer;
import java.util.zip.Checksum;

/** The stored bytes of one block at a time. */
final class BlockInput extends Input {
  private final BlockSource source;
  private final SliceCursor slice;

  BlockInput(BlockSource source, Checksum checksum) {
    this.source = source;
    this.slice = new SliceCursor(checksum);
  }

  /** Moves on from a block that was read to its end; false if it was the last. */
  boolean nextBlock() {
    return source.next(slice);
  }

  Block block() {
    return slice.block();
  }

  @Override
  public long unread() {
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

  @Override
  protected ByteBuffer current() {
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
