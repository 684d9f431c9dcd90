package io.millrace.serve;

import io.millrace.api.PublicApi;
import io.millrace.wire.BlockId;
import io.millrace.wire.Extent;
import io.millrace.wire.SliceRequest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The blocks that a transport serves. It is called from several threads, and may block. */
@PublicApi
public interface BlockStore {

  /**
   * The exact length of a block, and a version that changes when its bytes do.
   *
   * @throws java.nio.file.NoSuchFileException if there is no such block
   */
  Extent describe(BlockId block) throws IOException;

  /**
   * Fills all that remains of {@code target} with the slice's bytes.
   *
   * @throws IOException if the block is gone, is too short or no longer has the slice's version
   */
  void read(SliceRequest slice, ByteBuffer target) throws IOException;

  /**
   * The whole block, if it is small and in memory; it is then served without a change of thread.
   * The serving loop calls this, so it must not wait for anything.
   */
  default @Nullable Resident resident(BlockId block) {
    return null;
  }

  /** A block's bytes, and the version that {@link #describe} gives for them. */
  record Resident(int version, ByteBuffer bytes) {}

  /** Serves blocks from the heap. The map may grow while it is served, if it is thread-safe. */
  static BlockStore of(Map<BlockId, byte[]> blocks) {
    return new HeapBlocks(blocks);
  }
}
