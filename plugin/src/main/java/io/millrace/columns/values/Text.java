package io.millrace.columns.values;

import io.millrace.columns.bytes.Words;

/** Any values: their lengths, and their bytes for the general compressor. */
final class Text implements Layout {
  @Override
  public boolean write(Values values, ValueWriter out) {
    int total = 0;
    for (int i = 0; i < values.count; i++) {
      total += Math.max(0, values.lengths[i]);
    }
    int at = out.text.extend(total);
    byte[] target = out.text.bytes();
    for (int i = 0; i < values.count; i++) {
      Words.copyPadded(values.bytes, values.starts[i], target, at, values.lengths[i]);
      at += Math.max(0, values.lengths[i]);
    }
    out.write(values.lengths, values.count);
    return true;
  }

  @Override
  public Values read(int count, ValueReader in) {
    long[] lengths = in.readNumbers(count);
    Values values = new Values(in.text.bytes(), count);
    for (int i = 0; i < count; i++) {
      values.lengths[i] = Math.max(Values.ABSENT, (int) lengths[i]);
      values.starts[i] = in.text.take(Math.max(0, values.lengths[i]));
    }
    return values;
  }
}
