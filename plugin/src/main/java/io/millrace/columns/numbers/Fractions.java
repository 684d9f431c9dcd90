package io.millrace.columns.numbers;

import io.millrace.columns.bytes.ByteReader;
import io.millrace.columns.bytes.ByteWriter;

/**
 * Doubles or floats that people wrote with a few decimal places: their digits as whole numbers.
 * Those that would not come back bit for bit are kept beside them.
 */
final class Fractions implements Form {
  private static final double[] POWERS = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10};

  /** Whether they are floats, in the lower half of a word. */
  private final boolean single;

  /** With more, a value that was never decimal could pass by chance. */
  private final double mostDigits;

  Fractions(boolean single) {
    this.single = single;
    this.mostDigits = single ? 1e6 : 1e13;
  }

  @Override
  public boolean write(Column column, ByteWriter out) {
    int places = places(column);
    if (places < 0) {
      return false;
    }
    int count = column.count();
    long[] numbers = column.numbers();
    long[] others = new long[0];
    byte[] marks = Marks.none(count);
    int marked = 0;
    double power = POWERS[places];
    long previous = 0;
    for (int i = 0; i < count; i++) {
      long digits = digits(numbers[i], power);
      if (bits(digits, power) == numbers[i]) {
        previous = digits;
      } else {
        others = marked == 0 ? new long[count - i] : others;
        others[marked++] = numbers[i];
        marks[i] = 1;
      }
      numbers[i] = previous;
    }
    out.writeByte(places);
    Marks.write(marks, marked, count, out);
    column.writePart(others, marked, out);
    column.writePart(numbers, count, out);
    return true;
  }

  /** The decimal places that serve most of the samples; negative if there are none. */
  private int places(Column column) {
    if (!isPlausible(column.min())
        && !isPlausible(column.max())
        && !isPlausible(column.sample(0))) {
      return -1;
    }
    int most = 0;
    int samples = column.samples();
    for (int sample = 0, misses = 0; sample < samples; sample++) {
      long bits = column.sample(sample);
      int places = most;
      while (places < POWERS.length && !isExact(bits, POWERS[places])) {
        places++;
      }
      if (places < POWERS.length) {
        most = places;
      } else if (4 * ++misses > samples) {
        return -1;
      }
    }
    return most;
  }

  private boolean isPlausible(long bits) {
    // Whole numbers would be subnormal, which processors are slow with.
    int exponent = single ? Math.getExponent(floatOf(bits)) : Math.getExponent(valueOf(bits));
    return exponent > -30 && exponent < 44 && (!single || bits >>> Integer.SIZE == 0);
  }

  private boolean isExact(long bits, double power) {
    return bits == 0
        || (isPlausible(bits)
            && Math.abs(valueOf(bits) * power) < mostDigits
            && bits(digits(bits, power), power) == bits);
  }

  private static float floatOf(long bits) {
    return Float.intBitsToFloat((int) bits);
  }

  private double valueOf(long bits) {
    return single ? floatOf(bits) : Double.longBitsToDouble(bits);
  }

  private long digits(long bits, double power) {
    return (long) Math.rint(valueOf(bits) * power);
  }

  /** Java's arithmetic gives the same bits on every host. */
  private long bits(long digits, double power) {
    double value = digits / power;
    return single
        ? Integer.toUnsignedLong(Float.floatToRawIntBits((float) value))
        : Double.doubleToRawLongBits(value);
  }

  @Override
  public void read(long[] numbers, int count, ByteReader in) {
    double power = POWERS[in.readByte()];
    byte[] marks = Marks.read(count, in);
    long[] others = Numbers.read(Marks.count(marks), in);
    Numbers.read(numbers, count, in);
    for (int i = 0, marked = 0; i < count; i++) {
      numbers[i] = marks[i] == 0 ? bits(numbers[i], power) : others[marked++];
    }
  }
}
