package io.millrace.columns.numbers;

import io.millrace.columns.bytes.ByteReader;
import io.millrace.columns.bytes.ByteWriter;
import io.millrace.columns.bytes.Words;

/** Says which entries of a column are special: as a bitmap, or as gaps if they are few. */
public final class Marks {
  private static final long EACH_BYTE = 0x0101010101010101L;
  private static final long GATHER = 0x0102040810204080L;
  private static final long DIAGONAL = 0x8040201008040201L;

  private Marks() {}

  /** A 0 for each entry. A marked one gets a 1. */
  public static byte[] none(int count) {
    return new byte[Words.padded(count)];
  }

  /** About what they take to store. */
  static int bits(int marked, int count) {
    return marked == 0 ? 0 : Math.min(count, gapBits(marked, count));
  }

  private static int gapBits(int marked, int count) {
    return 24 + marked * (Words.width(count / marked) + 2);
  }

  public static void write(byte[] marks, int marked, int count, ByteWriter out) {
    if (bits(marked, count) == count) {
      out.writeCount(0);
      int at = out.extend(marks.length / Byte.SIZE);
      byte[] bytes = out.bytes();
      for (int i = 0; i < marks.length; i += Byte.SIZE) {
        bytes[at++] = (byte) ((Words.get(marks, i) * GATHER) >>> 56);
      }
      return;
    }
    long[] gaps = new long[marked];
    for (int i = 0, found = 0, last = -1; found < marked; i += Byte.SIZE) {
      for (long eight = Words.get(marks, i); eight != 0; eight &= eight - 1) {
        int place = i + Long.numberOfTrailingZeros(eight) / Byte.SIZE;
        gaps[found++] = (long) place - last;
        last = place;
      }
    }
    out.writeCount(marked + 1);
    Numbers.writePacked(gaps, marked, out);
  }

  public static byte[] read(int count, ByteReader in) {
    byte[] marks = none(count);
    int marked = in.readCount(count + 1) - 1;
    if (marked < 0) {
      int at = in.take(marks.length / Byte.SIZE);
      byte[] bytes = in.bytes();
      for (int i = 0; i < marks.length; i += Byte.SIZE) {
        long spread = (Byte.toUnsignedLong(bytes[at++]) * EACH_BYTE) & DIAGONAL;
        Words.set(marks, i, ((spread + 0x7f * EACH_BYTE) >>> 7) & EACH_BYTE);
      }
      return marks;
    }
    long[] gaps = Numbers.read(marked, in);
    for (int i = 0, place = -1; i < marked; i++) {
      place += (int) gaps[i];
      marks[place] = 1;
    }
    return marks;
  }

  public static int count(byte[] marks) {
    int marked = 0;
    for (int i = 0; i < marks.length; i += Byte.SIZE) {
      marked += Long.bitCount(Words.get(marks, i));
    }
    return marked;
  }
}
