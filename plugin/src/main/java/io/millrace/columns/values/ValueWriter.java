package io.millrace.columns.values;

import io.millrace.columns.bytes.ByteWriter;
import io.millrace.columns.numbers.Numbers;

/** Writes columns into a frame's two sections: numbers, and the text that is left. */
public final class ValueWriter {
  private static final int DEEPEST = 16;

  public final ByteWriter numbers = new ByteWriter();
  public final ByteWriter text = new ByteWriter();
  private long[] scratch = new long[0];
  private int depth;

  /** Begins a frame with these rows, each of whole words, and of {@code words} or more. */
  public void writeRows(Values rows, int words) {
    numbers.clear();
    text.clear();
    depth = 0;
    numbers.writeCount(rows.count);
    Fields.write(rows, words, this);
  }

  void write(Values values) {
    int start = numbers.size();
    depth++;
    for (int place = 0; values.count > 0; place++) {
      Layout layout = Layouts.ALL.get(place);
      numbers.writeByte(place);
      if ((depth < DEEPEST || layout == Layouts.TEXT) && layout.write(values, this)) {
        break;
      }
      numbers.truncate(start);
    }
    depth--;
  }

  /** Room for one column of numbers, until the next is asked for. */
  long[] scratch(int count) {
    if (scratch.length < count) {
      scratch = new long[count + count / 4];
    }
    return scratch;
  }

  void write(long[] column, int count) {
    Numbers.write(column, count, numbers);
  }

  void write(int[] column, int count) {
    long[] wide = scratch(count);
    for (int i = 0; i < count; i++) {
      wide[i] = column[i];
    }
    write(wide, count);
  }
}
