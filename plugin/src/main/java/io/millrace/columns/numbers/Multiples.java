package io.millrace.columns.numbers;

import io.millrace.columns.bytes.ByteReader;
import io.millrace.columns.bytes.ByteWriter;
import io.millrace.columns.bytes.Words;

/**
 * Numbers that are a whole number of steps apart, as times of whole seconds in microseconds are.
 */
final class Multiples implements Form {
  private static final int SMALLEST_STEP = 4;

  @Override
  public boolean write(Column column, ByteWriter out) {
    long step = step(column);
    if (step < SMALLEST_STEP) {
      return false;
    }
    // An exact division is a product. One that is not exact gives more than any quotient.
    int shift = Long.numberOfTrailingZeros(step);
    long inverse = Words.inverse(step >>> shift);
    long min = column.min();
    long most = (column.max() - min) / step;
    long[] numbers = column.numbers();
    long[] quotients = new long[column.count()];
    for (int i = 0; i < quotients.length; i++) {
      quotients[i] = Long.rotateRight((numbers[i] - min) * inverse, shift);
      if (quotients[i] < 0 || quotients[i] > most) {
        return false;
      }
    }
    Numbers.writeOne(min, out);
    Numbers.writeOne(step, out);
    column.writePart(quotients, quotients.length, out);
    return true;
  }

  /** What the samples have in common. Division is slow, so only even steps are looked for. */
  private static long step(Column column) {
    long step = column.max() - column.min();
    long lowBits = step;
    for (int sample = 0; sample < column.samples() && lowBits % 2 == 0; sample++) {
      lowBits |= column.sample(sample) - column.min();
    }
    if (step < 0 || lowBits % 2 != 0) {
      return 1;
    }
    for (int sample = 0; sample < column.samples() && step >= SMALLEST_STEP; sample++) {
      for (long rest = column.sample(sample) - column.min(); (rest %= step) != 0; ) {
        long divisor = step;
        step = rest;
        rest = divisor;
      }
    }
    return step;
  }

  @Override
  public void read(long[] numbers, int count, ByteReader in) {
    long min = Numbers.readOne(in);
    long step = Numbers.readOne(in);
    Numbers.read(numbers, count, in);
    for (int i = 0; i < count; i++) {
      numbers[i] = min + numbers[i] * step;
    }
  }
}
