package io.millrace.columns.values;

import io.millrace.columns.bytes.Words;

/** Rows inside rows. Nothing tells their number of fields, so it is guessed from the first few. */
final class Structs implements Layout {
  private static final int SAMPLES = 8;

  @Override
  public boolean write(Values values, ValueWriter out) {
    int words = values.shortest() / Words.BYTES;
    if (words < 2 || !values.areWholeWords()) {
      return false;
    }
    for (int i = 0; i < Math.min(SAMPLES, values.count); i++) {
      // The first word has a bit for each field that is null. Text has more.
      if (Words.width(values.word(i, 0)) >= Math.min(words, Long.SIZE - Byte.SIZE)) {
        return false;
      }
      words = Math.min(words, firstOffset(values, i, words) / Words.BYTES);
    }
    Fields.write(values, words, out);
    return true;
  }

  /** The fields end where the first of them points to. */
  private static int firstOffset(Values values, int value, int words) {
    int length = values.lengths[value];
    for (int at = Words.BYTES; at < words * Words.BYTES; at += Words.BYTES) {
      long word = values.word(value, at);
      long offset = Pointer.offset(word);
      if (offset > at && offset % Words.BYTES == 0 && offset + (word & 0xffffffffL) <= length) {
        return (int) offset;
      }
    }
    return length;
  }

  @Override
  public Values read(int count, ValueReader in) {
    Fields fields = new Fields(count, in);
    Values values = Values.blank(fields.lengths());
    fields.fill(values);
    return values;
  }
}
