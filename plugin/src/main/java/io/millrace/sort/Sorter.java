package io.millrace.sort;

import io.millrace.columns.bytes.Words;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Puts the ids of rows in the order of their keys. It packs the leading bits of each key beside the
 * id, sorts those words, and goes on in the same way within each group of ties.
 *
 * <p>It works only as far as it is asked to. A caller that takes a few rows at a time therefore
 * finds them in the cache, where breaking their ties has left them. At every moment, rows with
 * equal keys stand in the order of their ids, so a caller may also take the rest as it is.
 */
public final class Sorter {
  private final Step[] steps;
  private final long[] words;
  private final long[] spare;
  private final Group group;
  private final Packer packer;
  private final RadixSort radixSort;
  private @Nullable Level level;
  private int settled;

  /**
   * The words up to {@code end} are sorted. Ties among them are broken from that step and offset
   * on. These are linked, since long keys could nest deeper than a thread's stack.
   */
  private record Level(int end, int step, int offset, @Nullable Level outer) {}

  /**
   * Takes both arrays over, up to the count.
   *
   * @param ids ascending, from 0 to the largest {@code int}; there is at least one
   */
  public Sorter(List<Step> steps, long[] ids, long[] spare, int count) {
    this.steps = steps.toArray(new Step[0]);
    this.words = ids;
    this.spare = spare;
    group = new Group(words, Words.width(ids[count - 1]));
    packer = new Packer(group);
    radixSort = new RadixSort(words, spare, group.idBits);
    level = new Level(count, 0, 0, null);
  }

  public int id(int position) {
    return group.idAt(position);
  }

  /** Makes the first so many positions final. */
  public void settle(int count) {
    Level current = level;
    while (current != null && settled < count) {
      if (settled == current.end() || current.step() == steps.length) {
        settled = current.end();
        current = current.outer();
      } else {
        int end = endOfTie(current.end());
        if (end == settled + 1) {
          settled = end;
        } else {
          current = breakTie(end, current);
        }
      }
    }
    level = current;
  }

  private int endOfTie(int limit) {
    long key = words[settled] >>> group.idBits;
    int end = settled + 1;
    while (end < limit && words[end] >>> group.idBits == key) {
      end++;
    }
    return end;
  }

  private Level breakTie(int end, Level outer) {
    group.from = settled;
    group.to = end;
    packer.start();
    int step = outer.step();
    int offset = outer.offset();
    while (step < steps.length && packer.hasRoom()) {
      if (steps[step] instanceof Key key) {
        offset = key.skipCommon(group, offset);
        if (offset != Key.END) {
          int next = key.read(group, offset, spare);
          offset = packer.add(spare, key.isDescending()) ? next : offset;
        }
        if (offset == Key.END) {
          step++;
          offset = 0;
        }
      } else if (packer.isEmpty()) {
        step = ((Evaluation) steps[step]).evaluate(group) ? step + 1 : steps.length;
      } else {
        break; // Only the rows that still tie are evaluated.
      }
    }
    if (!packer.isEmpty()) {
      radixSort.sort(settled, end);
    }
    return new Level(end, step, offset, outer);
  }
}
