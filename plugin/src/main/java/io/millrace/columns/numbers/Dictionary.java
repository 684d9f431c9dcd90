package io.millrace.columns.numbers;

import io.millrace.columns.bytes.ByteReader;
import io.millrace.columns.bytes.ByteWriter;

/** Few distinct numbers: each of them once, and for every entry its place among them. */
final class Dictionary implements Form {
  @Override
  public boolean write(Column column, ByteWriter out) {
    int count = column.count();
    int most = mostThatPay(count, column.width());
    if (most < 2) {
      return false;
    }
    long[] numbers = column.numbers();
    Distinct table = new Distinct(most);
    long[] distinct = new long[most + 1];
    int size = 0;
    for (int i = 0; i < count; i++) {
      long number = numbers[i];
      int slot = table.firstSlot(number);
      int entry;
      while ((entry = table.entry(slot)) >= 0 && distinct[entry] != number) {
        slot = table.nextSlot(slot);
      }
      if (entry < 0) {
        if (!table.add(slot, size, i)) {
          lookUp(numbers, i, distinct);
          return false;
        }
        entry = size++;
        distinct[entry] = number;
      }
      numbers[i] = entry;
    }
    out.writeCount(size);
    column.writePart(distinct, size, out);
    column.writePart(numbers, count, out);
    return true;
  }

  /** The largest dictionary that saves a sixth. */
  private static int mostThatPay(int count, int width) {
    int budget = count * width * 5 / 6 - 32;
    int most = 0;
    for (int placeBits = 1; most == (1 << placeBits) / 2 || placeBits == 1; placeBits++) {
      most = Math.max(most, Math.min(1 << placeBits, (budget - count * placeBits) / width));
    }
    return most;
  }

  private static void lookUp(long[] places, int count, long[] distinct) {
    for (int i = 0; i < count; i++) {
      places[i] = distinct[(int) places[i]];
    }
  }

  @Override
  public void read(long[] numbers, int count, ByteReader in) {
    long[] distinct = Numbers.read(in.readCount(count), in);
    Numbers.read(numbers, count, in);
    lookUp(numbers, count, distinct);
  }
}
