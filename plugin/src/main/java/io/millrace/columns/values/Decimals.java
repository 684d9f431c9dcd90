package io.millrace.columns.values;

import io.millrace.columns.bytes.Words;

/**
 * Decimals of over 18 digits, each a big-endian number in as few bytes as hold it. Most have far
 * fewer digits than their type, or end in zeros, and so make a column of numbers.
 */
final class Decimals implements Layout {
  private static final int MOST_ZEROS = 18;

  @Override
  public boolean write(Values values, ValueWriter out) {
    if (!values.areWide) {
      return false;
    }
    long[] numbers = out.scratch(values.count);
    int zeros = values.longest() <= Words.BYTES ? 0 : MOST_ZEROS;
    while (!divide(values, zeros, numbers)) {
      if (--zeros <= 0) {
        return false;
      }
    }
    out.numbers.writeByte(zeros);
    out.write(numbers, values.count);
    return true;
  }

  /** Takes the zeros off; false unless every value comes back from what is left. */
  private static boolean divide(Values values, int zeros, long[] numbers) {
    long power = power(zeros);
    long inverse = Words.inverse(power >> zeros);
    for (int i = 0; i < values.count; i++) {
      int length = values.lengths[i];
      if (length < 1 || length > Pointer.WIDE) {
        return false;
      }
      long first = Long.reverseBytes(values.word(i, 0));
      int unused = Byte.SIZE * (Words.padded(length) - length);
      long high = length > Words.BYTES ? first >> unused : first >> 63;
      long low =
          length > Words.BYTES
              ? Long.reverseBytes(values.word(i, length - Words.BYTES))
              : first >> unused;
      long number = (low >>> zeros | high << 1 << (63 - zeros)) * inverse;
      if (number * power != low
          || Math.multiplyHigh(number, power) != high
          || length(high, low) != length) {
        return false;
      }
      numbers[i] = number;
    }
    return true;
  }

  private static long power(int zeros) {
    return (long) Math.pow(10, zeros);
  }

  /** The fewest bytes that hold a number of 128 bits, with its sign. */
  private static int length(long high, long low) {
    long sign = high >> 63;
    int bits = high == sign ? Words.width(low ^ sign) : Long.SIZE + Words.width(high ^ sign);
    return bits / Byte.SIZE + 1;
  }

  @Override
  public Values read(int count, ValueReader in) {
    long power = power(in.numbers.readCount(MOST_ZEROS));
    long[] numbers = in.readNumbers(count);
    Values values = new Values(new byte[count * Pointer.WIDE + Words.BYTES], count);
    for (int i = 0, at = 0; i < count; i++, at += Pointer.WIDE) {
      long high = Math.multiplyHigh(numbers[i], power);
      long low = numbers[i] * power;
      Words.set(values.bytes, at, Long.reverseBytes(high));
      Words.set(values.bytes, at + Words.BYTES, Long.reverseBytes(low));
      values.lengths[i] = length(high, low);
      values.starts[i] = at + Pointer.WIDE - values.lengths[i];
    }
    return values;
  }
}
