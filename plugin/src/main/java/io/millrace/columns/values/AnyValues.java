package io.millrace.columns.values;

import io.millrace.columns.bytes.Words;
import java.util.Arrays;

/** A field that points to anything, as a column of values. */
final class AnyValues implements Pointing {
  private final int least;

  /** Each value takes at least so much room in its row. */
  AnyValues(int least) {
    this.least = least;
  }

  @Override
  public boolean write(Values rows, int field, int[] ends, ValueWriter out) {
    Values values = new Values(rows.bytes, rows.count);
    byte[] bytes = rows.bytes;
    for (int i = 0, count = rows.count; i < count; i++) {
      int row = rows.starts[i];
      int next = ends[i];
      int length = Pointer.follow(Words.get(bytes, row + field), bytes, row, rows.lengths[i], next);
      if (length == Pointer.NOWHERE || (least > 0 && !hasRoom(rows, i, next, length))) {
        while (--i >= 0) {
          ends[i] -= room(values.lengths[i]);
        }
        return false;
      }
      values.starts[i] = row + next;
      values.lengths[i] = length;
      ends[i] = next + room(length);
    }
    out.write(values);
    return true;
  }

  private int room(int length) {
    return Math.max(least, Words.padded(length));
  }

  private boolean hasRoom(Values rows, int row, int next, int length) {
    boolean blank = length != Values.ABSENT && next + least <= rows.lengths[row];
    for (int at = Words.padded(length); blank && at < least; at += Words.BYTES) {
      blank = rows.word(row, next + at) == 0;
    }
    return blank;
  }

  @Override
  public Placing read(int[] lengths, ValueReader in) {
    Values values = in.read(lengths.length);
    for (int i = 0; i < lengths.length; i++) {
      lengths[i] += room(values.lengths[i]);
    }
    return (rows, field, ends) -> place(values, rows, field, ends);
  }

  private void place(Values values, Values rows, int field, int[] ends) {
    byte[] source = values.bytes;
    byte[] bytes = rows.bytes;
    for (int i = 0; i < ends.length; i++) {
      int row = rows.starts[i];
      int next = ends[i];
      int length = values.lengths[i];
      if (least > 0) {
        Arrays.fill(bytes, row + next, row + next + least, (byte) 0);
      }
      Words.copyPadded(source, values.starts[i], bytes, row + next, length);
      Words.set(bytes, row + field, Pointer.to(next, length));
      ends[i] = next + room(length);
    }
  }
}
