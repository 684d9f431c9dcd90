package io.millrace.columns.numbers;

import io.millrace.columns.bytes.ByteReader;
import io.millrace.columns.bytes.ByteWriter;

/**
 * Wide numbers whose upper bits take few values, as the signs and exponents of measured doubles do.
 * The upper and the lower bits each get a column.
 */
final class Halves implements Form {
  private static final int LOW_BITS = 52;
  private static final int FEWEST = 16;

  @Override
  public boolean write(Column column, ByteWriter out) {
    int count = column.count();
    if (count < FEWEST || column.width() <= LOW_BITS + 4 || !pays(column)) {
      return false;
    }
    long[] numbers = column.numbers();
    long[] upper = new long[count];
    for (int i = 0; i < count; i++) {
      // With the sign last, the exponents of both signs lie together.
      upper[i] = (numbers[i] << 1 >>> (LOW_BITS + 1) << 1) | (numbers[i] >>> 63);
      numbers[i] &= (1L << LOW_BITS) - 1;
    }
    column.writePart(upper, count, out);
    column.writePart(numbers, count, out);
    return true;
  }

  private static boolean pays(Column column) {
    int alike = 0;
    for (int sample = 1; sample < column.samples(); sample++) {
      long exponents = (column.sample(sample) << 1) - (column.sample(sample - 1) << 1);
      alike += Math.abs(exponents >> (LOW_BITS + 1)) < 32 ? 1 : 0;
    }
    return 2 * alike >= column.samples();
  }

  @Override
  public void read(long[] numbers, int count, ByteReader in) {
    long[] upper = Numbers.read(count, in);
    Numbers.read(numbers, count, in);
    for (int i = 0; i < count; i++) {
      numbers[i] |= (upper[i] << 63) | (upper[i] >>> 1 << LOW_BITS);
    }
  }
}
