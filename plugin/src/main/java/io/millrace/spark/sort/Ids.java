package io.millrace.spark.sort;

import io.millrace.sort.Sorter;
import io.millrace.sort.Step;
import io.millrace.spark.memory.Spares;
import java.util.Arrays;
import java.util.List;

/** The ids of a run's rows, and as many words again for their {@link Sorter}, on the heap. */
final class Ids {
  private static final Spares<long[]> SPARES = new Spares<>(long[]::new);
  private static final long[] NONE = {};
  private static final int HEADER = Spares.HEADER / Long.BYTES;
  private static final int FEWEST = 1 << 11;
  private static final int MOST = 1 << 22;

  private final Grant grant;
  private long[] ids = NONE;
  private long[] spare = NONE;

  Ids(Grant grant) {
    this.grant = grant;
  }

  /** Makes room for so many in all, if memory is free, and the headroom beside it. */
  boolean reserve(int count, long headroom) {
    if (count <= ids.length) {
      return true;
    }
    int length = Math.max(FEWEST, 2 * Integer.highestOneBit(count + HEADER - 1)) - HEADER;
    long[][] larger =
        length > MOST
            ? null
            : grant.allocate(
                2L * length * Long.BYTES,
                headroom,
                () -> new long[][] {SPARES.take(length), SPARES.take(length)});
    if (larger == null) {
      return false;
    }
    System.arraycopy(ids, 0, larger[0], 0, ids.length);
    free();
    ids = larger[0];
    spare = larger[1];
    return true;
  }

  /** In the order of their arrival, until they are sorted. */
  long[] array() {
    return ids;
  }

  Sorter sorter(List<Step> steps, int count) {
    return new Sorter(steps, ids, spare, count);
  }

  /** Leaves the ids as they are. */
  Sorter sorterOfCopy(List<Step> steps, int count) {
    return new Sorter(steps, Arrays.copyOf(ids, count), spare, count);
  }

  void free() {
    if (ids.length > 0) {
      SPARES.give(ids, ids.length);
      SPARES.give(spare, spare.length);
      grant.release(2L * ids.length * Long.BYTES);
      ids = NONE;
      spare = NONE;
    }
  }
}
