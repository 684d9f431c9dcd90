package io.millrace.spark.write;

import java.io.IOException;

/**
 * The latest serialized records, in the order in which they came. They move to their partitions
 * many at a time, so that they share one lock, and their cache misses overlap.
 */
final class Batch extends BlockStream {
  private static final int BYTES = 8 * 1024;
  private static final int RUNS = 256;

  private final SpillingBuffer target;
  private final byte[] bytes = new byte[BYTES];

  /** A run is bytes of one partition. The last is still open. */
  private final int[] partitions = new int[RUNS];

  private final int[] ends = new int[RUNS];
  private int last;
  private int moving;
  private int moved;

  /** Whether some of the run that is moving has moved, and whether a spill has taken that. */
  private boolean begun;

  private boolean cut;

  Batch(SpillingBuffer target) {
    this.target = target;
  }

  /** What is written from now on belongs to this partition. */
  void switchTo(int partition) throws IOException {
    if (last == RUNS - 1) {
      drain();
    }
    last++;
    ends[last] = ends[last - 1];
    partitions[last] = partition;
  }

  @Override
  public void write(byte[] source, int offset, int length) throws IOException {
    for (int done = 0; ; drain()) {
      int count = Math.min(length - done, BYTES - ends[last]);
      System.arraycopy(source, offset + done, bytes, ends[last], count);
      ends[last] += count;
      done += count;
      if (done == length) {
        return;
      }
    }
  }

  void drain() throws IOException {
    target.append(this);
    partitions[0] = partitions[last];
    ends[0] = 0;
    last = 0;
    moving = 0;
    moved = 0;
  }

  /** Goes on from where it last stopped; false if the chunks need a page first. */
  boolean moveTo(Chunks chunks) {
    for (; moving <= last; moving++) {
      while (moved < ends[moving]) {
        cut |= begun && chunks.partitionsUsed() == 0;
        int count = chunks.append(partitions[moving], bytes, moved, ends[moving] - moved);
        if (count == 0) {
          return false;
        }
        moved += count;
        begun = true;
        if (cut) {
          chunks.addToCutRecord(partitions[moving], count);
        }
      }
      begun &= moving == last;
      cut &= begun;
    }
    return true;
  }
}
