package io.millrace.columns.numbers;

import io.millrace.columns.bytes.ByteReader;
import io.millrace.columns.bytes.ByteWriter;
import io.millrace.columns.bytes.Malformed;
import io.millrace.columns.bytes.Words;

/**
 * Numbers of which most are far below the largest, as amounts and steps are. It is Rice's code: the
 * low bits are packed, and each number's upper part is a run of zeros, with a one after it.
 */
final class Skewed implements Form {
  private static final int FEWEST = 32;

  /** So that a column's sum fits a word. */
  private static final int WIDEST = 44;

  @Override
  public boolean write(Column column, ByteWriter out) {
    int count = column.count();
    int width = column.width();
    if (count < FEWEST || width > WIDEST || !pays(column.spread(column.min()), width)) {
      return false;
    }
    long[] numbers = column.numbers();
    long min = column.min();
    long sum = 0;
    for (int i = 0; i < count; i++) {
      sum += numbers[i];
    }
    sum -= count * min;
    if (!pays(sum / count, width)) {
      return false;
    }
    int low = lowBits(sum / count);
    long mask = (1L << low) - 1;
    long[] ones = new long[(int) (count + (sum >>> low)) / Long.SIZE + 1];
    int place = -1;
    for (int i = 0; i < count; i++) {
      long number = numbers[i] - min;
      place += 1 + (int) (number >>> low);
      ones[place >>> 6] |= 1L << place;
      numbers[i] = number & mask;
    }
    Numbers.writeOne(min, out);
    out.writeByte(low);
    Bits.pack(numbers, count, 0, low, out);
    out.writeCount(place / Byte.SIZE + 1);
    for (int at = 0; at <= place; at += Long.SIZE) {
      out.writeLow(ones[at / Long.SIZE], Math.min(Words.BYTES, (place - at) / Byte.SIZE + 1));
    }
    return true;
  }

  /** Whether numbers with this mean would take over a bit less than the width. */
  static boolean pays(long mean, int width) {
    return mean >= 0 && width > 3 && mean < (3L << width) / 16;
  }

  private static int lowBits(long mean) {
    return Math.max(1, Words.width(mean) - 1);
  }

  @Override
  public void read(long[] numbers, int count, ByteReader in) {
    long min = Numbers.readOne(in);
    int low = in.readCount(WIDEST);
    Bits.unpack(numbers, count, min, low, in);
    int length = in.readCount(in.remaining());
    long unit = 1L << low;
    int i = 0;
    for (int at = 0, last = -1; at < length; at += Words.BYTES) {
      for (long ones = in.readLow(Math.min(Words.BYTES, length - at));
          ones != 0;
          ones &= ones - 1) {
        int place = at * Byte.SIZE + Long.numberOfTrailingZeros(ones);
        numbers[i++] += (place - last - 1) * unit;
        last = place;
      }
    }
    Malformed.unless(i == count);
  }
}
