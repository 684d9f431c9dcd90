package io.millrace.columns.values;

import io.millrace.columns.bytes.Words;
import java.util.Arrays;

/**
 * Text of one length in which each place takes few characters: ids, dates, digests in hexadecimal.
 * A general compressor finds little to repeat there. Each place that varies is a column.
 */
final class Codes implements Layout {
  private static final int FEWEST = 8;
  private static final int LONGEST = 40;

  @Override
  public boolean write(Values values, ValueWriter out) {
    int length = values.lengths[0];
    if (values.count < FEWEST
        || length > LONGEST
        || values.shortest() != length
        || values.longest() != length) {
      return false;
    }
    long[] varying = new long[Words.padded(length) / Words.BYTES];
    int bits = 0;
    for (int word = 0; word < varying.length; word++) {
      long first = values.word(0, word * Words.BYTES);
      for (int i = 1; i < values.count; i++) {
        varying[word] |= first ^ values.word(i, word * Words.BYTES);
      }
      bits += Long.bitCount(varying[word]);
    }
    if (4 * bits > 3 * Byte.SIZE * length) {
      return false;
    }
    out.numbers.writeByte(length);
    long places = 0;
    for (int place = 0; place < length; place++) {
      places |=
          (byte) (varying[place / Words.BYTES] >>> (place * Byte.SIZE)) == 0 ? 0 : 1L << place;
    }
    out.numbers.writeLow(places, varying.length);
    out.text.write(values.bytes, values.starts[0], length);
    for (; places != 0; places &= places - 1) {
      int place = Long.numberOfTrailingZeros(places);
      long[] column = out.scratch(values.count);
      for (int i = 0; i < values.count; i++) {
        column[i] = values.bytes[values.starts[i] + place];
      }
      out.write(column, values.count);
    }
    return true;
  }

  @Override
  public Values read(int count, ValueReader in) {
    int length = in.numbers.readCount(LONGEST);
    long places = in.numbers.readLow(Words.padded(length) / Words.BYTES);
    int first = in.text.take(length);
    int[] lengths = new int[count];
    Arrays.fill(lengths, length);
    Values values = Values.blank(lengths);
    for (int i = 0; i < count; i++) {
      Words.copyPadded(in.text.bytes(), first, values.bytes, values.starts[i], length);
    }
    for (; places != 0; places &= places - 1) {
      int place = Long.numberOfTrailingZeros(places);
      long[] column = in.readNumbers(count);
      for (int i = 0; i < count; i++) {
        values.bytes[values.starts[i] + place] = (byte) column[i];
      }
    }
    return values;
  }
}
