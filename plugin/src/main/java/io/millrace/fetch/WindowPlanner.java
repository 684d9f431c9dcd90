package io.millrace.fetch;

import io.millrace.wire.BlockId;
import io.millrace.wire.Extent;
import io.millrace.wire.Limits;
import io.millrace.wire.Message;
import io.millrace.wire.SliceRequest;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * Cuts a list of blocks into windows: many small blocks share one, and a large block spans many.
 */
final class WindowPlanner {
  /** A server holds a file open for each large slice, so a request with more gets one window. */
  private static final int MOST_FILES = 24;

  private final long[] lengths;
  private final int[] versions;
  private final BitSet learned = new BitSet();
  private int known;
  private int block;
  private long offset;

  /** The slices of one window. */
  final class Span {
    private final int firstBlock = block;
    private final long firstOffset = offset;
    private int sliceCount;
    private int lastLength;
    private int bytes;
    private int windows = 1;

    int firstBlock() {
      return firstBlock;
    }

    int sliceCount() {
      return sliceCount;
    }

    int bytes() {
      return bytes;
    }

    /** How many windows it counts as. */
    int windows() {
      return windows;
    }

    Chunk.Slice slice(int index) {
      int at = firstBlock + index;
      long start = index == 0 ? firstOffset : 0;
      int length = index == sliceCount - 1 ? lastLength : (int) (lengths[at] - start);
      return new Chunk.Slice(at, start, length, lengths[at]);
    }

    Message.TransferRequest request(List<BlockId> blocks) {
      List<SliceRequest> slices = new ArrayList<>(sliceCount);
      for (int i = 0; i < sliceCount; i++) {
        Chunk.Slice slice = slice(i);
        slices.add(
            new SliceRequest(
                blocks.get(slice.block()),
                versions[slice.block()],
                slice.offset(),
                slice.length()));
      }
      return new Message.TransferRequest(slices);
    }
  }

  WindowPlanner(int blocks) {
    lengths = new long[blocks];
    versions = new int[blocks];
  }

  /** Takes the extents of the blocks from {@code first} on. They may come in any order. */
  void learn(int first, List<Extent> extents) {
    for (int i = 0; i < extents.size(); i++) {
      lengths[first + i] = extents.get(i).length();
      versions[first + i] = extents.get(i).version();
    }
    learned.set(first, first + extents.size());
    known = learned.nextClearBit(known);
  }

  /** Whether the next block's length is known. */
  boolean canPlan() {
    return block < known;
  }

  /** The length of the block in which the next window starts, once it can be planned. */
  long nextBlockLength() {
    return lengths[block];
  }

  boolean isFinished() {
    return block == lengths.length;
  }

  /** Plans the next window, as full as the known lengths allow. */
  Span next(int capacity) {
    return next(capacity, 1);
  }

  /** The same, with room for up to so many windows' worth of slices that need no packing. */
  Span next(int capacity, int windows) {
    Span span = new Span();
    int packed = 0;
    int files = 0;
    while (canPlan() && span.sliceCount < Limits.BLOCKS) {
      long left = lengths[block] - offset;
      int room = capacity * (files < MOST_FILES ? windows : 1) - span.bytes;
      int taken = (int) Math.min(left, Math.max(0, room));
      if (taken < Limits.FILE_SLICE_BYTES) {
        taken = Math.min(taken, capacity - packed);
        packed += taken;
      } else {
        files++;
      }
      if (taken == 0 && left > 0) {
        break;
      }
      span.sliceCount++;
      span.lastLength = taken;
      span.bytes += taken;
      offset += taken;
      if (taken == left) {
        block++;
        offset = 0;
      } else {
        break;
      }
    }
    span.windows += span.bytes > capacity ? (span.bytes - 1) / capacity : 0;
    return span;
  }

  /** Takes back this span and all after it. */
  void rewindTo(Span span) {
    block = span.firstBlock;
    offset = span.firstOffset;
  }

  /** Forgets the lengths beyond the first gap, and returns where that starts. */
  int forgetUnplannable() {
    learned.clear(known, lengths.length);
    return known;
  }
}
