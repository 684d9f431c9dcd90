package io.millrace.columns.values;

import io.millrace.columns.bytes.Words;
import io.millrace.columns.numbers.Distinct;
import io.millrace.columns.numbers.Numbers;

/** Values that repeat: each of them once, and for every entry its place among them. */
final class Repeats implements Layout {
  private static final int FEWEST = 3;

  @Override
  public boolean write(Values values, ValueWriter out) {
    int count = values.count;
    if (count < FEWEST || values.areDistinct) {
      return false;
    }
    int most = count * 2 / 3;
    Distinct table = new Distinct(most);
    Values distinct = new Values(values.bytes, most);
    long[] places = out.scratch(count);
    int size = 0;
    for (int i = 0; i < count; i++) {
      int slot = table.firstSlot(hash(values, i));
      int entry;
      while ((entry = table.entry(slot)) >= 0 && !same(distinct, entry, values, i)) {
        slot = table.nextSlot(slot);
      }
      if (entry < 0) {
        if (!table.add(slot, size, i)) {
          return false;
        }
        entry = size++;
        distinct.set(entry, values, i);
      }
      places[i] = entry;
    }
    out.numbers.writeCount(size);
    out.write(places, count);
    out.write(values.only(distinct, size));
    return true;
  }

  private static long hash(Values values, int value) {
    long hash = values.lengths[value];
    for (int at = values.starts[value], end = at + (int) hash; at < end; at += Words.BYTES) {
      hash = Long.rotateLeft((hash ^ Words.get(values.bytes, at)) * 0xff51afd7ed558ccdL, 29);
    }
    return hash;
  }

  private static boolean same(Values distinct, int entry, Values values, int value) {
    int length = values.lengths[value];
    if (distinct.lengths[entry] != length) {
      return false;
    }
    for (int offset = 0; offset < length; offset += Words.BYTES) {
      if (distinct.word(entry, offset) != values.word(value, offset)) {
        return false;
      }
    }
    return true;
  }

  @Override
  public Values read(int count, ValueReader in) {
    int size = in.numbers.readCount(count);
    long[] places = Numbers.read(count, in.numbers);
    Values distinct = in.read(size);
    Values values = new Values(distinct.bytes, count);
    for (int i = 0; i < count; i++) {
      values.set(i, distinct, (int) places[i]);
    }
    return values;
  }
}
