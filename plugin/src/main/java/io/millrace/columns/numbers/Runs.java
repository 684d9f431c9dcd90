package io.millrace.columns.numbers;

import io.millrace.columns.bytes.ByteReader;
import io.millrace.columns.bytes.ByteWriter;

/** Numbers that often repeat the one before: where each run starts, and its number. */
final class Runs implements Form {
  @Override
  public boolean write(Column column, ByteWriter out) {
    int count = column.count();
    if (8 * bits(column) > 6 * count * column.width()) {
      return false;
    }
    long[] numbers = column.numbers();
    byte[] starts = Marks.none(count);
    long previous = numbers[0];
    int run = 0;
    for (int i = 1; i < count; i++) {
      long number = numbers[i];
      int differs = Column.differ(number, previous);
      starts[i] = (byte) differs;
      run += differs;
      numbers[run] = number;
      previous = number;
    }
    Marks.write(starts, run, count, out);
    column.writePart(numbers, run + 1, out);
    return true;
  }

  /** About what the column would take in this form. */
  static int bits(Column column) {
    int runs = column.runs();
    return runs * column.width() + Marks.bits(runs, column.count());
  }

  @Override
  public void read(long[] numbers, int count, ByteReader in) {
    byte[] starts = Marks.read(count, in);
    int run = Marks.count(starts);
    Numbers.read(numbers, run + 1, in);
    for (int i = count - 1; i > 0; i--) {
      numbers[i] = numbers[run];
      run -= starts[i];
    }
  }
}
