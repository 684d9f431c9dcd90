package io.millrace.columns.numbers;

import io.millrace.columns.bytes.ByteReader;
import io.millrace.columns.bytes.ByteWriter;
import io.millrace.columns.bytes.Words;

/** Numbers that lie near the one before, as sorted keys and times do: the first, and each step. */
final class Differences implements Form {
  /** Steps are packed at the width of the largest, which is more than that of most. */
  private static final int LEAST_SAVED_BITS = 4;

  @Override
  public boolean write(Column column, ByteWriter out) {
    if (column.width() <= LEAST_SAVED_BITS) {
      return false;
    }
    long[] numbers = column.numbers();
    int samples = column.samples();
    int saved = 0;
    long other = numbers[0];
    for (int sample = 0; sample < samples; sample++) {
      int place = column.place(sample);
      long number = numbers[place];
      saved += distance(number, other) - distance(number, numbers[place - 1]);
      other = number;
    }
    if (saved < LEAST_SAVED_BITS * samples) {
      return false;
    }
    Numbers.writeOne(numbers[0], out);
    int steps = column.count() - 1;
    for (int i = 0; i < steps; i++) {
      numbers[i] = numbers[i + 1] - numbers[i];
    }
    column.writePart(numbers, steps, out);
    return true;
  }

  private static int distance(long one, long other) {
    return Words.width(Words.zigzag(one - other));
  }

  @Override
  public void read(long[] numbers, int count, ByteReader in) {
    long number = Numbers.readOne(in);
    Numbers.read(numbers, count - 1, in);
    for (int i = 0; i < count; i++) {
      long step = numbers[i];
      numbers[i] = number;
      number += step;
    }
  }
}
