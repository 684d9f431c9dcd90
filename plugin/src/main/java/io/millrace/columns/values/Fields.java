package io.millrace.columns.values;

import io.millrace.columns.bytes.Malformed;
import io.millrace.columns.bytes.Words;
import io.millrace.columns.numbers.Numbers;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rows or structs, as a column for each of their first words. Those that point are stored first,
 * since a reader needs them to know where each row starts. Then come the bytes that nothing points
 * to, and the other words as numbers.
 */
final class Fields {
  /** In the order in which they are tried. The first two are for wide decimals. */
  private static final Pointing[] WAYS = {
    new WideDecimals(), new AnyValues(WideDecimals.ROOM), new ShortValues(), new AnyValues(0)
  };

  private static final int FIRST_NARROW = 2;
  private static final int END = 0;
  private static final int END_WITH_REST = 1;

  private final ValueReader in;
  private final int words;
  private final int[] lengths;
  private final BitSet points = new BitSet();
  private final List<Pointing.Placing> placings = new ArrayList<>();
  private final @Nullable Values rest;
  private int totalLength;

  /** Each row is of whole words, and has {@code words} or more. */
  static void write(Values rows, int words, ValueWriter out) {
    out.numbers.writeCount(words);
    BitSet points = new BitSet();
    int[] ends = new int[rows.count];
    Arrays.fill(ends, words * Words.BYTES);
    boolean variable = hasRest(rows, ends);
    for (int word = 1, last = 0; variable && word < words; word++) {
      if (mayPoint(rows, word, ends) && writePointing(rows, word, word - last, words, ends, out)) {
        points.set(word);
        last = word;
      }
    }
    writeRest(rows, ends, out);
    for (int word = points.nextClearBit(0); word < words; word = points.nextClearBit(word + 1)) {
      writeNumbers(rows, word * Words.BYTES, out);
    }
  }

  private static boolean writePointing(
      Values rows, int word, int step, int words, int[] ends, ValueWriter out) {
    int start = out.numbers.size();
    for (int way = mayBeWide(rows, word, words, ends[0]) ? 0 : FIRST_NARROW;
        way < WAYS.length;
        way++) {
      out.numbers.writeCount(step * WAYS.length + way);
      if (WAYS[way].write(rows, word * Words.BYTES, ends, out)) {
        return true;
      }
      out.numbers.truncate(start);
    }
    return false;
  }

  private static void writeNumbers(Values rows, int offset, ValueWriter out) {
    byte[] bytes = rows.bytes;
    int[] starts = rows.starts;
    int count = rows.count;
    long[] column = out.scratch(count);
    // The bounds are found here, where the processor waits for memory anyway.
    long min = Long.MAX_VALUE;
    long max = Long.MIN_VALUE;
    for (int i = 0; i < count; i++) {
      long number = Words.get(bytes, starts[i] + offset);
      column[i] = number;
      min = Math.min(min, number);
      max = Math.max(max, number);
    }
    Numbers.write(column, count, min, max, out.numbers);
  }

  private static boolean mayPoint(Values rows, int word, int[] ends) {
    for (int i = 0; i < rows.count; i++) {
      long first = rows.word(i, word * Words.BYTES);
      if (first != 0) {
        return Pointer.offset(first) == ends[i];
      }
    }
    return false;
  }

  /** Whether the first row's next value, or its end, lies as far on as a wide decimal's would. */
  private static boolean mayBeWide(Values rows, int word, int words, int end) {
    if (rows.word(0, word * Words.BYTES) == 0) {
      return false; // Even a null one points.
    }
    for (int later = word + 1; later < words; later++) {
      long offset = Pointer.offset(rows.word(0, later * Words.BYTES));
      if (offset >= end && offset <= rows.lengths[0]) {
        return offset == end + WideDecimals.ROOM;
      }
    }
    return rows.lengths[0] == end + WideDecimals.ROOM;
  }

  private static boolean hasRest(Values rows, int[] ends) {
    return !Arrays.equals(ends, 0, rows.count, rows.lengths, 0, rows.count);
  }

  private static void writeRest(Values rows, int[] ends, ValueWriter out) {
    if (!hasRest(rows, ends)) {
      out.numbers.writeCount(END);
      return;
    }
    Values rest = new Values(rows.bytes, rows.count);
    for (int i = 0; i < rows.count; i++) {
      rest.starts[i] = rows.starts[i] + ends[i];
      rest.lengths[i] = rows.lengths[i] - ends[i];
    }
    out.numbers.writeCount(END_WITH_REST);
    Layouts.TEXT.write(rest, out);
  }

  /** Reads as far as the rows' lengths are known. */
  Fields(int count, ValueReader in) {
    this.in = in;
    words = in.numbers.readCount(Values.MOST_BYTES / Words.BYTES / Math.max(1, count));
    lengths = new int[count];
    Arrays.fill(lengths, words * Words.BYTES);
    totalLength = count * words * Words.BYTES;
    int next;
    for (int word = 0; (next = in.numbers.readCount(WAYS.length * (words + 1))) >= WAYS.length; ) {
      word += next / WAYS.length;
      Malformed.unless(word < words);
      points.set(word);
      placings.add(WAYS[next % WAYS.length].read(lengths, in));
      addUp();
    }
    rest = next == END ? null : Layouts.TEXT.read(count, in);
    if (rest != null) {
      for (int i = 0; i < count; i++) {
        lengths[i] += Words.padded(rest.lengths[i]);
      }
      addUp();
    }
  }

  private void addUp() {
    long total = 0;
    for (int length : lengths) {
      total += length;
    }
    totalLength = Values.checked(total);
  }

  int totalLength() {
    return totalLength;
  }

  int[] lengths() {
    return lengths;
  }

  /** Reads the rest, into rows of those lengths. */
  void fill(Values rows) {
    int[] ends = new int[placings.isEmpty() && rest == null ? 0 : rows.count];
    Arrays.fill(ends, words * Words.BYTES);
    int pointer = 0;
    for (Pointing.Placing placing : placings) {
      pointer = points.nextSetBit(pointer + 1);
      placing.place(rows, pointer * Words.BYTES, ends);
    }
    for (int i = 0; rest != null && i < rows.count; i++) {
      rows.put(i, ends[i], rest, i);
    }
    for (int word = points.nextClearBit(0); word < words; word = points.nextClearBit(word + 1)) {
      scatter(in.readNumbers(rows.count), rows, word * Words.BYTES);
    }
  }

  private static void scatter(long[] column, Values rows, int offset) {
    byte[] bytes = rows.bytes;
    int[] starts = rows.starts;
    for (int i = 0, count = rows.count; i < count; i++) {
      Words.set(bytes, starts[i] + offset, column[i]);
    }
  }
}
