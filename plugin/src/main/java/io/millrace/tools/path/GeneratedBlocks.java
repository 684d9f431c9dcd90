package io.millrace.tools.path;

import io.millrace.serve.BlockStore;
import io.millrace.wire.BlockId;
import io.millrace.wire.Extent;
import io.millrace.wire.SliceRequest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/**
 * Blocks that two hosts agree on without sharing a file. A shuffle's id is the length of its
 * blocks, and each block starts at its own place in a ring of random bytes.
 */
public final class GeneratedBlocks implements BlockStore {
  /** A prime, so that no two windows of a block hold the same bytes. */
  private static final int RING_BYTES = 16_777_213;

  /** As much as a server of files reads ahead. */
  private static final int RESIDENT_BYTES = 16 << 10;

  private static final int VERSION = 0;

  private final byte[] ring = new byte[RING_BYTES];

  public GeneratedBlocks() {
    // Random's algorithm is specified, so every JDK gives these bytes.
    new Random(1).nextBytes(ring);
  }

  /** What a reader must get from any store of this class. */
  public Shuffle shuffle(Shape shape) {
    int id = shape.blockBytes();
    ByteBuffer bytes = ByteBuffer.allocate(shape.blockBytes());
    int[][] checksums = new int[shape.partitions()][shape.maps()];
    for (int partition = 0; partition < shape.partitions(); partition++) {
      for (int map = 0; map < shape.maps(); map++) {
        fill(BlockId.of(id, map, partition), 0, bytes.clear());
        checksums[partition][map] = Shuffle.checksum(bytes.array());
      }
    }
    return Shuffle.of(id, shape, checksums, List.of());
  }

  @Override
  public Extent describe(BlockId block) {
    return new Extent(block.shuffleId(), VERSION);
  }

  @Override
  public void read(SliceRequest slice, ByteBuffer target) throws IOException {
    slice.requireWithin(describe(slice.block()));
    fill(slice.block(), slice.offset(), target);
  }

  @Override
  public @Nullable Resident resident(BlockId block) {
    int start = place(block, 0);
    return block.shuffleId() > Math.min(RESIDENT_BYTES, RING_BYTES - start)
        ? null
        : new Resident(VERSION, ByteBuffer.wrap(ring).slice(start, block.shuffleId()));
  }

  private void fill(BlockId block, long offset, ByteBuffer target) {
    for (int at = place(block, offset); target.hasRemaining(); at = 0) {
      target.put(ring, at, Math.min(target.remaining(), RING_BYTES - at));
    }
  }

  private static int place(BlockId block, long offset) {
    return Math.floorMod(
        block.mapId() * 1_000_003 + block.startReduce() * 7_919L + offset, RING_BYTES);
  }
}
