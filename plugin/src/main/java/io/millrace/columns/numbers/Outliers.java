package io.millrace.columns.numbers;

import io.millrace.columns.bytes.ByteReader;
import io.millrace.columns.bytes.ByteWriter;
import io.millrace.columns.bytes.Words;

/**
 * Numbers of which most lie close together, and the others far off. A null is 0, so this serves
 * both a few nulls among large values and a few values among nulls. Each kind gets a column.
 */
final class Outliers implements Form {
  /** For the second column's first bytes, and for the time. */
  private static final int LEAST_SAVED_BITS = 96;

  @Override
  public boolean write(Column column, ByteWriter out) {
    int count = column.count();
    if (count * column.width() < 2 * LEAST_SAVED_BITS) {
      return false;
    }
    long centre = median(column.sample(0), column.sample(1), column.sample(2));
    int reach = reach(column, centre);
    if (reach < 0) {
      return false;
    }
    long[] numbers = column.numbers();
    long[] far = new long[count];
    byte[] marks = Marks.none(count);
    int marked = 0;
    for (int i = 0; i < count; i++) {
      long number = numbers[i];
      int isFar = Column.differ(Words.zigzag(number - centre) >>> reach, 0);
      marks[i] = (byte) isFar;
      far[marked] = number;
      numbers[i - marked] = number;
      marked += isFar;
    }
    Marks.write(marks, marked, count, out);
    column.writePart(far, marked, out);
    column.writePart(numbers, count - marked, out);
    return true;
  }

  /** The width of the distances from the centre that count as close; negative if none pays. */
  private static int reach(Column column, long centre) {
    int count = column.count();
    int width = column.width();
    int samples = column.samples();
    byte[] byDistance = new byte[Long.SIZE + 1];
    for (int sample = 0; sample < samples; sample++) {
      byDistance[Words.width(Words.zigzag(column.sample(sample) - centre))]++;
    }
    int best = -1;
    int mostSaved =
        LEAST_SAVED_BITS + Math.max(count * width / 4, count * width - Runs.bits(column));
    for (int reach = 0, near = 0; reach < width; reach++) {
      if (byDistance[reach] > 0) {
        near += byDistance[reach];
        int close = count * 2 * near / (2 * samples + 1);
        int saved = close * (width - reach) - Marks.bits(count - close, count);
        if (saved > mostSaved) {
          mostSaved = saved;
          best = reach;
        }
      }
    }
    return best;
  }

  private static long median(long a, long b, long c) {
    return Math.max(Math.min(a, b), Math.min(Math.max(a, b), c));
  }

  @Override
  public void read(long[] numbers, int count, ByteReader in) {
    byte[] marks = Marks.read(count, in);
    int marked = Marks.count(marks);
    long[] far = Numbers.read(marked, in);
    Numbers.read(numbers, count - marked, in);
    for (int i = count - 1; marked > 0; i--) {
      long isFar = marks[i];
      marked -= (int) isFar;
      numbers[i] = (far[marked] & -isFar) | (numbers[i - marked] & (isFar - 1));
    }
  }
}
