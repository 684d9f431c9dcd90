package io.millrace.columns.values;

import io.millrace.columns.bytes.Words;
import io.millrace.columns.numbers.Marks;
import io.millrace.columns.numbers.Numbers;

/**
 * A field of decimals of over 18 digits, each a big-endian number in as few bytes as hold it, or in
 * none if it is null. Most have far fewer digits than their type, or end in zeros, and so make a
 * column of numbers.
 */
final class WideDecimals implements Pointing {
  /** A row gives each so much, whatever its length. */
  static final int ROOM = 2 * Words.BYTES;

  private static final int MOST_ZEROS = 18;
  private static final int FITS = -1;

  @Override
  public boolean write(Values rows, int field, int[] ends, ValueWriter out) {
    int count = rows.count;
    long[] numbers = out.scratch(count);
    byte[] nulls = Marks.none(count);
    int zeros = 0;
    for (int most; (most = divide(rows, field, ends, zeros, numbers, nulls)) != FITS; ) {
      zeros = Math.min(most, zeros == 0 ? MOST_ZEROS : zeros - 1);
      if (zeros == 0) {
        return false;
      }
    }
    out.numbers.writeByte(zeros);
    Marks.write(nulls, Marks.count(nulls), count, out.numbers);
    out.write(numbers, count);
    addRoom(ends);
    return true;
  }

  /** Takes so many zeros off each. If one would not come back, gives the most that it may have. */
  private static int divide(
      Values rows, int field, int[] ends, int zeros, long[] numbers, byte[] nulls) {
    long power = power(zeros);
    long inverse = Words.inverse(power >> zeros);
    byte[] bytes = rows.bytes;
    long number = 0;
    for (int i = 0, count = rows.count; i < count; i++) {
      int at = rows.starts[i] + ends[i];
      long length = Words.get(bytes, rows.starts[i] + field) - ((long) ends[i] << Integer.SIZE);
      if (length < 0 || length > ROOM || ends[i] + ROOM > rows.lengths[i]) {
        return 0;
      }
      long first = Long.reverseBytes(Words.get(bytes, at));
      long second = Long.reverseBytes(Words.get(bytes, at + Words.BYTES));
      int unused = (int) (-length * Byte.SIZE) & (Long.SIZE - 1);
      long high = first >> (length > Words.BYTES ? unused : Long.SIZE - 1);
      long low = first >> unused;
      long padding = second | (first ^ low << unused);
      if (length > Words.BYTES) {
        low = first << 1 << (Long.SIZE - 1 - unused) | second >>> unused;
        padding = second ^ low << unused;
      }
      if (length == 0 && (first | second) == 0) {
        nulls[i] = 1;
      } else if (padding != 0 || length(high, low) != length) {
        return 0;
      } else {
        number = zeros == 0 ? low : (low >>> zeros | high << -zeros) * inverse;
        if (number * power != low || Math.multiplyHigh(number, power) != high) {
          return Long.numberOfTrailingZeros(low);
        }
      }
      numbers[i] = number;
    }
    return FITS;
  }

  private static long power(int zeros) {
    return (long) Math.pow(10, zeros);
  }

  /** The fewest bytes that hold a number of 128 bits, with its sign. */
  private static int length(long high, long low) {
    long sign = high >> 63;
    int bits = high == sign ? Words.width(low ^ sign) : Long.SIZE + Words.width(high ^ sign);
    return (bits >>> 3) + 1;
  }

  private static void addRoom(int[] lengths) {
    for (int i = 0; i < lengths.length; i++) {
      lengths[i] += ROOM;
    }
  }

  @Override
  public Placing read(int[] lengths, ValueReader in) {
    long power = power(in.numbers.readCount(MOST_ZEROS));
    byte[] nulls = Marks.read(lengths.length, in.numbers);
    long[] numbers = Numbers.read(lengths.length, in.numbers);
    addRoom(lengths);
    return (rows, field, ends) -> {
      for (int i = 0; i < ends.length; i++) {
        int row = rows.starts[i];
        int length = put(nulls[i] == 0 ? numbers[i] : 0, power, rows.bytes, row + ends[i]);
        Words.set(rows.bytes, row + field, Pointer.to(ends[i], nulls[i] == 0 ? length : 0));
        ends[i] += ROOM;
      }
    };
  }

  /** Fills a decimal's room, and gives its length. */
  private static int put(long number, long power, byte[] bytes, int at) {
    long high = Math.multiplyHigh(number, power);
    long low = number * power;
    int length = length(high, low);
    int unused = -length * Byte.SIZE & (Long.SIZE - 1);
    long first = low << unused;
    long second = 0;
    if (length > Words.BYTES) {
      second = first;
      first = high << unused | low >>> 1 >>> (Long.SIZE - 1 - unused);
    }
    Words.set(bytes, at, Long.reverseBytes(first));
    Words.set(bytes, at + Words.BYTES, Long.reverseBytes(second));
    return length;
  }
}
