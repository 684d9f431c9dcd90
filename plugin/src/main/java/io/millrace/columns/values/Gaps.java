package io.millrace.columns.values;

import io.millrace.columns.bytes.Malformed;
import io.millrace.columns.numbers.Marks;

/** Sets nulls aside, so that the other layouts need not know of them. */
final class Gaps implements Layout {
  @Override
  public boolean write(Values values, ValueWriter out) {
    // A null is absent. Once those are gone, empty values are set aside in the same way.
    int gap = values.shortest();
    if (gap > 0) {
      return false;
    }
    byte[] marks = Marks.none(values.count);
    Values others = new Values(values.bytes, values.count);
    int size = 0;
    for (int i = 0; i < values.count; i++) {
      if (values.lengths[i] == gap) {
        marks[i] = 1;
      } else {
        others.set(size++, values, i);
      }
    }
    out.numbers.writeByte(-gap);
    Marks.write(marks, values.count - size, values.count, out.numbers);
    out.write(values.only(others, size));
    return true;
  }

  @Override
  public Values read(int count, ValueReader in) {
    int gap = -in.numbers.readCount(-Values.ABSENT);
    byte[] marks = Marks.read(count, in.numbers);
    int size = count - Marks.count(marks);
    Malformed.unless(size >= 0);
    Values others = in.read(size);
    Values values = new Values(others.bytes, count);
    for (int i = 0, next = 0; i < count; i++) {
      if (marks[i] == 0) {
        values.set(i, others, next++);
      } else {
        values.lengths[i] = gap;
      }
    }
    return values;
  }
}
