package io.millrace.serve;

import io.millrace.wire.BlockId;
import io.millrace.wire.Extent;
import io.millrace.wire.SliceRequest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.Map;

/** Blocks that are byte arrays. Putting another array in a block's place makes a new version. */
final class HeapBlocks implements BlockStore {
  private final Map<BlockId, byte[]> blocks;

  HeapBlocks(Map<BlockId, byte[]> blocks) {
    this.blocks = blocks;
  }

  @Override
  public Extent describe(BlockId block) throws IOException {
    byte[] bytes = find(block);
    return new Extent(bytes.length, System.identityHashCode(bytes));
  }

  @Override
  public void read(SliceRequest slice, ByteBuffer target) throws IOException {
    byte[] bytes = find(slice.block());
    slice.requireWithin(new Extent(bytes.length, System.identityHashCode(bytes)));
    target.put(bytes, (int) slice.offset(), slice.length());
  }

  private byte[] find(BlockId block) throws NoSuchFileException {
    byte[] bytes = blocks.get(block);
    if (bytes == null) {
      throw new NoSuchFileException(block.toString());
    }
    return bytes;
  }
}
