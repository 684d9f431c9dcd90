package io.millrace.columns.numbers;

import io.millrace.columns.bytes.ByteReader;
import io.millrace.columns.bytes.ByteWriter;
import io.millrace.columns.bytes.Words;

/** Numbers that gather in the middle of their range, as profits do: their distances from there. */
final class Centred implements Form {
  private static final int FEWEST = 64;

  @Override
  public boolean write(Column column, ByteWriter out) {
    if (column.count() < FEWEST || column.width() > Integer.SIZE) {
      return false;
    }
    long centre = column.min() + column.spread(column.min());
    if (!Skewed.pays(3 * column.spread(centre), column.width())) {
      return false;
    }
    long[] numbers = column.numbers();
    for (int i = 0, count = column.count(); i < count; i++) {
      numbers[i] = Words.zigzag(numbers[i] - centre);
    }
    Numbers.writeOne(centre, out);
    column.writePart(numbers, column.count(), out);
    return true;
  }

  @Override
  public void read(long[] numbers, int count, ByteReader in) {
    long centre = Numbers.readOne(in);
    Numbers.read(numbers, count, in);
    for (int i = 0; i < count; i++) {
      numbers[i] = centre + Words.unzigzag(numbers[i]);
    }
  }
}
