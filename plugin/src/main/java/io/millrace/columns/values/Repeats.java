package io.millrace.columns.values;

import io.millrace.columns.bytes.Words;
import io.millrace.columns.numbers.Distinct;
import io.millrace.columns.numbers.Numbers;
import java.util.Arrays;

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
    byte[] bytes = values.bytes;
    int size = 0;
    for (int i = 0; i < count; i++) {
      int start = values.starts[i];
      int length = values.lengths[i];
      int slot = table.firstSlot(hash(bytes, start, length));
      int entry;
      while ((entry = table.entry(slot)) >= 0
          && !(distinct.lengths[entry] == length
              && same(bytes, distinct.starts[entry], start, length))) {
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
    Numbers.write(places, count, 0, size - 1, out.numbers);
    out.write(values.only(distinct, size));
    return true;
  }

  private static long hash(byte[] bytes, int start, int length) {
    if (length <= 0) {
      return length;
    }
    int last = (length - 1) & -Words.BYTES;
    long hash =
        mix(Words.get(bytes, start)) + Words.get(bytes, start + Math.min(Words.BYTES, last));
    for (int at = 2 * Words.BYTES; at < last; at += Words.BYTES) {
      hash = mix(hash) + Words.get(bytes, start + at);
    }
    return mix(hash) + Words.get(bytes, start + last);
  }

  private static long mix(long hash) {
    return Long.rotateLeft(hash * 0xff51afd7ed558ccdL, 29);
  }

  /** Values of up to three words take no loop, whose end the processor would not expect. */
  private static boolean same(byte[] bytes, int one, int other, int length) {
    int last = (length - 1) & -Words.BYTES;
    if (length <= 0 || last > 2 * Words.BYTES) {
      return length <= 0 || Arrays.equals(bytes, one, one + length, bytes, other, other + length);
    }
    int middle = Math.min(Words.BYTES, last);
    long difference = Words.get(bytes, one) ^ Words.get(bytes, other);
    difference |= Words.get(bytes, one + middle) ^ Words.get(bytes, other + middle);
    return (difference | (Words.get(bytes, one + last) ^ Words.get(bytes, other + last))) == 0;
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
