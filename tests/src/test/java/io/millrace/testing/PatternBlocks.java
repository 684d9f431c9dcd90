package io.millrace.testing;

import io.millrace.serve.BlockStore;
import io.millrace.wire.BlockId;
import io.millrace.wire.Extent;
import io.millrace.wire.SliceRequest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Blocks of any length that need no storage: a block's map id is its length. */
public final class PatternBlocks implements BlockStore {
  /** The shuffle of which no block exists. */
  public static final int MISSING_SHUFFLE = 404;

  /** A prime, so that bytes from a wrong window never line up. */
  private static final int PERIOD = 1_000_003;

  private static final byte[] PATTERN = new byte[PERIOD];

  static {
    new SplittableRandom(1).nextBytes(PATTERN);
  }

  /** {@code salt} tells blocks of one length apart. */
  public static BlockId block(long length, int salt) {
    return BlockId.of(0, length, salt);
  }

  public static List<BlockId> blocks(int count, long length) {
    return IntStream.range(0, count).mapToObj(i -> block(length, i)).toList();
  }

  public static BlockId missing() {
    return BlockId.of(MISSING_SHUFFLE, 1, 0);
  }

  /** Fills the target with a block's bytes from an offset on. */
  public static void fill(BlockId block, long offset, ByteBuffer target) {
    int at = start(block, offset);
    while (target.hasRemaining()) {
      target.put(PATTERN, at, Math.min(target.remaining(), PERIOD - at));
      at = 0;
    }
  }

  public static boolean matches(BlockId block, long offset, ByteBuffer actual) {
    int at = start(block, offset);
    for (int done = 0; done < actual.remaining(); at = 0) {
      int length = Math.min(actual.remaining() - done, PERIOD - at);
      if (!actual
          .slice(actual.position() + done, length)
          .equals(ByteBuffer.wrap(PATTERN, at, length))) {
        return false;
      }
      done += length;
    }
    return true;
  }

  @Override
  public Extent describe(BlockId block) throws IOException {
    if (block.shuffleId() == MISSING_SHUFFLE) {
      throw new NoSuchFileException(block.toString());
    }
    return new Extent(block.mapId(), 0);
  }

  @Override
  public void read(SliceRequest slice, ByteBuffer target) throws IOException {
    slice.requireWithin(describe(slice.block()));
    fill(slice.block(), slice.offset(), target);
  }

  /** Every other small block counts as being in memory, so that both ways of serving are used. */
  @Override
  public @Nullable Resident resident(BlockId block) {
    if (block.shuffleId() == MISSING_SHUFFLE || block.mapId() > 4096 || block.mapId() % 2 == 0) {
      return null;
    }
    ByteBuffer bytes = ByteBuffer.allocate((int) block.mapId());
    fill(block, 0, bytes);
    return new Resident(0, bytes.flip());
  }

  private static int start(BlockId block, long offset) {
    return Math.floorMod(block.mapId() * 7919 + block.startReduce() * 104_729L + offset, PERIOD);
  }
}
