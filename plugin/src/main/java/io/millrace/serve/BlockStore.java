package io.millrace.serve;

import io.millrace.wire.BlockId;
import io.millrace.wire.Extent;
import io.millrace.wire.SliceRequest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;

/** The blocks that a transport serves. It is called from several threads, and may block. */
public interface BlockStore {

  /**
   * The exact length of a block, and a version that changes when its bytes do.
   *
   * @throws NoSuchFileException if there is no such block
   */
  Extent describe(BlockId block) throws IOException;

  /**
   * Fills all that remains of {@code target} with the slice's bytes.
   *
   * @throws IOException if the block is gone, is too short or no longer has the slice's version
   */
  void read(SliceRequest slice, ByteBuffer target) throws IOException;

  /** Serves blocks from the heap. The map may grow while it is served, if it is thread-safe. */
  static BlockStore of(Map<BlockId, byte[]> blocks) {
    return new HeapBlocks(blocks);
  }
}
