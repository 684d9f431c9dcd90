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
 * Rows or structs, as a column for each of their first words. Columns that point are stored first,
 * as their values, since a reader needs those to know where each row starts. Then come the bytes
 * that nothing points to, and the other columns as numbers.
 */
final class Fields {
  private record Pointing(int word, int least, Values values) {}

  private static final int END = 0;
  private static final int END_WITH_REST = 1;

  private final ValueReader in;
  private final int words;
  private final int[] lengths;
  private int totalLength;
  private final List<Pointing> pointing = new ArrayList<>();
  private final BitSet points = new BitSet();
  private final @Nullable Values rest;

  /** Each row is of whole words, and has {@code words} or more. */
  static void write(Values rows, int words, ValueWriter out) {
    out.numbers.writeCount(words);
    BitSet points = new BitSet();
    int[] ends = new int[rows.count];
    Arrays.fill(ends, words * Words.BYTES);
    boolean rest = !Arrays.equals(ends, 0, rows.count, rows.lengths, 0, rows.count);
    for (int word = 1, last = 0; rest && word < words; word++) {
      if (!mayPoint(rows, word, ends)) {
        continue;
      }
      Values values = new Values(rows.bytes, rows.count);
      boolean wide =
          mayBeWide(rows, word, words, ends[0]) && follow(rows, word, Pointer.WIDE, ends, values);
      if (wide || follow(rows, word, 0, ends, values)) {
        points.set(word);
        out.numbers.writeCount(2 * (word - last) + (wide ? 1 : 0));
        last = word;
        values.areWide = wide;
        out.write(values);
      }
    }
    writeRest(rows, ends, out);
    for (int word = 0; word < words; word++) {
      if (!points.get(word)) {
        writeNumbers(rows, word * Words.BYTES, out);
      }
    }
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
    for (int later = word + 1; later < words; later++) {
      long offset = Pointer.offset(rows.word(0, later * Words.BYTES));
      if (offset >= end && offset <= rows.lengths[0]) {
        return offset == end + Pointer.WIDE;
      }
    }
    return rows.lengths[0] == end + Pointer.WIDE;
  }

  /** Moves each row's end past its value, if the word points in all of them. */
  private static boolean follow(Values rows, int word, int least, int[] ends, Values values) {
    for (int i = 0; i < rows.count; i++) {
      long pointer = rows.word(i, word * Words.BYTES);
      int end = Pointer.follow(pointer, rows, i, ends[i], least, values, i);
      if (end < 0) {
        while (--i >= 0) {
          ends[i] -= Pointer.room(values.lengths[i], least);
        }
        return false;
      }
      ends[i] = end;
    }
    return true;
  }

  private static void writeRest(Values rows, int[] ends, ValueWriter out) {
    if (Arrays.equals(ends, 0, rows.count, rows.lengths, 0, rows.count)) {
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
    for (int word = 0; (next = in.numbers.readCount(2 * words + 1)) > END_WITH_REST; ) {
      word += next / 2;
      Malformed.unless(word < words);
      Pointing column = new Pointing(word, next % 2 * Pointer.WIDE, in.read(count));
      pointing.add(column);
      points.set(word);
      lengthen(column.values(), column.least());
    }
    rest = next == END ? null : Layouts.TEXT.read(count, in);
    if (rest != null) {
      lengthen(rest, 0);
    }
  }

  private void lengthen(Values values, int least) {
    long total = 0;
    for (int i = 0; i < lengths.length; i++) {
      lengths[i] += Pointer.room(values.lengths[i], least);
      total += lengths[i];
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
    int[] ends = new int[pointing.isEmpty() && rest == null ? 0 : rows.count];
    Arrays.fill(ends, words * Words.BYTES);
    for (Pointing column : pointing) {
      place(column, rows, ends);
    }
    for (int i = 0; rest != null && i < rows.count; i++) {
      Pointer.place(rest, i, rows, i, ends[i]);
    }
    for (int word = 0; word < words; word++) {
      if (!points.get(word)) {
        scatter(in.readNumbers(rows.count), rows, word * Words.BYTES);
      }
    }
  }

  private static void place(Pointing column, Values rows, int[] ends) {
    Values values = column.values();
    for (int i = 0; i < rows.count; i++) {
      if (column.least() > 0) {
        rows.setWord(i, ends[i], 0);
        rows.setWord(i, ends[i] + Words.BYTES, 0);
      }
      rows.setWord(i, column.word() * Words.BYTES, Pointer.place(values, i, rows, i, ends[i]));
      ends[i] += Pointer.room(values.lengths[i], column.least());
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
