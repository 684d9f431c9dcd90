package io.millrace.columns.numbers;

import io.millrace.columns.bytes.ByteReader;
import io.millrace.columns.bytes.ByteWriter;

/** 32-bit numbers of both signs. Their words have an empty upper half, so -1 is far from 0. */
final class Ints implements Form {
  @Override
  public boolean write(Column column, ByteWriter out) {
    if (column.min() < 0 || column.max() >>> 31 != 1 || column.min() >>> 31 == 1) {
      return false;
    }
    long[] numbers = column.numbers();
    for (int i = 0, count = column.count(); i < count; i++) {
      numbers[i] = (int) numbers[i];
    }
    column.writePart(numbers, column.count(), out);
    return true;
  }

  @Override
  public void read(long[] numbers, int count, ByteReader in) {
    Numbers.read(numbers, count, in);
    for (int i = 0; i < count; i++) {
      numbers[i] &= 0xffffffffL;
    }
  }
}
