package io.millrace.columns.numbers;

import io.millrace.columns.bytes.ByteReader;
import io.millrace.columns.bytes.ByteWriter;
import io.millrace.columns.bytes.Malformed;
import io.millrace.columns.bytes.Words;
import java.util.Arrays;

/**
 * A column of 64-bit numbers, in the first form that pays, or else packed. Its first byte tells
 * which: a constant's length, a packed width, or a form.
 */
public final class Numbers {
  private static final Form[] FORMS = {
    new Fractions(false),
    new Fractions(true),
    new Ints(),
    new Outliers(),
    new Runs(),
    new Multiples(),
    new Differences(),
    new Dictionary(),
    new Skewed(),
    new Centred(),
    new Halves(),
  };

  /** Plus the width. Up to here, the byte is the length of a constant. */
  private static final int PACKED = Words.BYTES;

  private static final int FIRST_FORM = PACKED + Long.SIZE + 1;
  private static final int FEWEST_FOR_A_FORM = 4;
  private static final int DEEPEST = 6;

  private Numbers() {}

  /** It may overwrite the numbers. */
  public static void write(long[] numbers, int count, ByteWriter out) {
    write(numbers, count, 0, out);
  }

  /** Without trying any form. */
  static void writePacked(long[] numbers, int count, ByteWriter out) {
    write(numbers, count, DEEPEST, out);
  }

  /** For one or more numbers whose least and greatest are known. */
  public static void write(long[] numbers, int count, long min, long max, ByteWriter out) {
    write(new Column(numbers, count, min, max, 0), out);
  }

  static void write(long[] numbers, int count, int depth, ByteWriter out) {
    if (count > 0) {
      write(Column.of(numbers, count, depth), out);
    }
  }

  private static void write(Column column, ByteWriter out) {
    int count = column.count();
    if (column.min() == column.max()) {
      writeOne(column.min(), out);
    } else if (count < FEWEST_FOR_A_FORM
        || column.depth() == DEEPEST
        || !writeInForm(column, out)) {
      int width = column.width();
      long base = width == Long.SIZE ? 0 : column.min();
      out.writeByte(PACKED + width);
      writeOne(base, out);
      Bits.pack(column.numbers(), count, base, width, out);
    }
  }

  private static boolean writeInForm(Column column, ByteWriter out) {
    int start = out.size();
    for (int form = 0; form < FORMS.length; form++) {
      out.writeByte(FIRST_FORM + form);
      if (FORMS[form].write(column, out)) {
        return true;
      }
      out.truncate(start);
    }
    return false;
  }

  static void writeOne(long number, ByteWriter out) {
    long stored = Words.zigzag(number);
    int length = (Words.width(stored) + Byte.SIZE - 1) / Byte.SIZE;
    out.writeByte(length);
    out.writeLow(stored, length);
  }

  /**
   * The array has one element more than was asked for, so that loops need not branch at the end.
   */
  public static long[] read(int count, ByteReader in) {
    long[] numbers = new long[count + 1];
    read(numbers, count, in);
    return numbers;
  }

  public static void read(long[] numbers, int count, ByteReader in) {
    if (count <= 0) {
      Malformed.unless(count == 0);
      return;
    }
    int tag = in.readByte();
    if (tag <= PACKED) {
      Arrays.fill(numbers, 0, count, Words.unzigzag(in.readLow(tag)));
    } else if (tag < FIRST_FORM) {
      Bits.unpack(numbers, count, readOne(in), tag - PACKED, in);
    } else {
      in.enter();
      FORMS[tag - FIRST_FORM].read(numbers, count, in);
      in.leave();
    }
  }

  static long readOne(ByteReader in) {
    return Words.unzigzag(in.readLow(in.readByte()));
  }
}
