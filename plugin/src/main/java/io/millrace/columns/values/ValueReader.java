package io.millrace.columns.values;

import io.millrace.columns.bytes.ByteReader;
import io.millrace.columns.bytes.ByteWriter;
import io.millrace.columns.bytes.Malformed;
import io.millrace.columns.bytes.Words;
import io.millrace.columns.numbers.Numbers;

/** Reads what a {@link ValueWriter} wrote. */
public final class ValueReader {
  /** A row takes four bytes at least, and so does an element of a list. */
  static final int MOST_ENTRIES = Values.MOST_BYTES / Integer.BYTES;

  ByteReader numbers = new ByteReader(new byte[0], 0, 0);
  ByteReader text = numbers;
  private long[] scratch = new long[0];

  /** Adds a frame's rows to {@code target}, each after its length. */
  public void readRows(ByteReader frameNumbers, ByteReader frameText, ByteWriter target) {
    numbers = frameNumbers;
    text = frameText;
    Fields fields = new Fields(numbers.readCount(MOST_ENTRIES), this);
    int[] lengths = fields.lengths();
    int[] starts = new int[lengths.length];
    int size = fields.totalLength() + lengths.length * Integer.BYTES;
    int at = target.extend(Values.checked(size));
    byte[] bytes = target.bytes();
    for (int i = 0; i < lengths.length; i++) {
      Words.setHalf(bytes, at, Integer.reverseBytes(lengths[i]));
      starts[i] = at + Integer.BYTES;
      at += Integer.BYTES + lengths[i];
    }
    fields.fill(new Values(bytes, starts, lengths, lengths.length));
    Malformed.unless(numbers.remaining() == 0 && text.remaining() == 0);
  }

  Values read(int count) {
    if (count == 0) {
      return new Values(text.bytes(), 0);
    }
    numbers.enter();
    Values values = Layouts.ALL.get(numbers.readByte()).read(count, this);
    numbers.leave();
    return values;
  }

  /** The array serves until the next call. */
  long[] readNumbers(int count) {
    if (scratch.length < count) {
      scratch = new long[count + count / 4];
    }
    Numbers.read(scratch, count, numbers);
    return scratch;
  }
}
