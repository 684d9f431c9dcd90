package io.millrace.columns.values;

import io.millrace.columns.bytes.Words;
import io.millrace.columns.numbers.Numbers;

/**
 * A field of flags or short codes. A value of up to seven bytes is a number, with its length in the
 * eighth, and numbers take a fraction of the time that values do.
 */
final class ShortValues implements Pointing {
  private static final int LENGTH_SHIFT = Long.SIZE - Byte.SIZE;

  /** With more, the values are too many for a dictionary, and are better stored as text. */
  private static final int MOST_BITS = 12;

  @Override
  public boolean write(Values rows, int field, int[] ends, ValueWriter out) {
    byte[] bytes = rows.bytes;
    int count = rows.count;
    long[] numbers = out.scratch(count);
    int[] after = new int[count];
    for (int i = 0; i < count; i++) {
      int row = rows.starts[i];
      int next = ends[i];
      long word = Words.get(bytes, row + field);
      long number = 0;
      if (word != 0) {
        long length = word - ((long) next << Integer.SIZE);
        if (length < 1 || length >= Words.BYTES || next >= rows.lengths[i]) {
          return false;
        }
        number = Words.get(bytes, row + next);
        if (number >>> (length * Byte.SIZE) != 0) {
          return false;
        }
        number |= length << LENGTH_SHIFT;
        next += Words.BYTES;
      }
      numbers[i] = number;
      after[i] = next;
    }
    int start = out.numbers.size();
    out.write(numbers, count);
    if (out.numbers.size() - start > count * MOST_BITS / Byte.SIZE) {
      return false;
    }
    System.arraycopy(after, 0, ends, 0, count);
    return true;
  }

  @Override
  public Placing read(int[] lengths, ValueReader in) {
    long[] numbers = Numbers.read(lengths.length, in.numbers);
    for (int i = 0; i < lengths.length; i++) {
      lengths[i] += numbers[i] == 0 ? 0 : Words.BYTES;
    }
    return (rows, field, ends) -> place(numbers, rows.bytes, rows.starts, field, ends);
  }

  private static void place(long[] numbers, byte[] bytes, int[] starts, int field, int[] ends) {
    for (int i = 0; i < ends.length; i++) {
      long number = numbers[i];
      long word = 0;
      if (number != 0) {
        Words.set(bytes, starts[i] + ends[i], number << Byte.SIZE >>> Byte.SIZE);
        word = (long) ends[i] << Integer.SIZE | number >>> LENGTH_SHIFT;
        ends[i] += Words.BYTES;
      }
      Words.set(bytes, starts[i] + field, word);
    }
  }
}
