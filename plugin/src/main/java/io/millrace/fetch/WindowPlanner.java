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

    int firstBlock() {
      return firstBlock;
    }

    int sliceCount() {
      return sliceCount;
    }

    int bytes() {
      return bytes;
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

  boolean isFinished() {
    return block == lengths.length;
  }

  /**
   * Plans the next request, as full as the known lengths allow. It has up to {@code bytes}, and the
   * slices that are too small to leave from their files fit in one {@code window}.
   */
  Span next(int bytes, int window) {
    Span span = new Span();
    int packed = 0;
    int files = 0;
    while (canPlan() && span.sliceCount < Limits.BLOCKS) {
      long left = lengths[block] - offset;
      int room = (files < MOST_FILES ? bytes : Math.min(bytes, window)) - span.bytes;
      int taken = (int) Math.min(left, Math.max(0, room));
      if (taken < Limits.FILE_SLICE_BYTES) {
        taken = Math.min(taken, window - packed);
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
