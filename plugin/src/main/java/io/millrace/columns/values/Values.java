package io.millrace.columns.values;

import io.millrace.columns.bytes.Malformed;
import io.millrace.columns.bytes.Words;

/**
 * A column of byte strings: rows, or what their fields point to. On their way to be written, each
 * is followed by zeros up to a whole word.
 */
public final class Values {
  /** All values of a column are at most this long, together. */
  public static final int MOST_BYTES = 128 * 1024;

  /** The length of a field that points nowhere, as a null does. */
  static final int ABSENT = -1;

  final byte[] bytes;
  final int[] starts;
  final int[] lengths;
  final int count;

  /** Whether a search for repeats has been made, and would be in vain. */
  boolean areDistinct;

  public Values(byte[] bytes, int[] starts, int[] lengths, int count) {
    this.bytes = bytes;
    this.starts = starts;
    this.lengths = lengths;
    this.count = count;
  }

  /** For the caller to fill in. */
  Values(byte[] bytes, int count) {
    this(bytes, new int[count], new int[count], count);
  }

  /** Values of zeros, one after another, for a reader to fill in. */
  static Values blank(int[] lengths) {
    int[] starts = new int[lengths.length];
    int end = 0;
    for (int i = 0; i < lengths.length; i++) {
      starts[i] = end;
      end += Words.padded(checked(lengths[i]));
      Malformed.unless(end <= MOST_BYTES);
    }
    return new Values(new byte[end], starts, lengths, lengths.length);
  }

  static int checked(long length) {
    Malformed.unless(length >= 0 && length <= MOST_BYTES);
    return (int) length;
  }

  /** The first of {@code chosen}, which were picked from these after a search for repeats. */
  Values only(Values chosen, int size) {
    Values first = new Values(bytes, chosen.starts, chosen.lengths, size);
    first.areDistinct = true;
    return first;
  }

  long word(int value, int offset) {
    return Words.get(bytes, starts[value] + offset);
  }

  void setWord(int value, int offset, long word) {
    Words.set(bytes, starts[value] + offset, word);
  }

  /** Makes an entry stand for the same bytes as one of another column. */
  void set(int value, Values from, int other) {
    starts[value] = from.starts[other];
    lengths[value] = from.lengths[other];
  }

  /** Copies a value of another column into one of these. */
  void put(int value, int offset, Values from, int other) {
    Words.copyPadded(
        from.bytes, from.starts[other], bytes, starts[value] + offset, from.lengths[other]);
  }

  boolean areWholeWords() {
    int all = 0;
    for (int i = 0; i < count; i++) {
      all |= lengths[i];
    }
    return all >= 0 && all % Words.BYTES == 0;
  }

  int shortest() {
    int shortest = Integer.MAX_VALUE;
    for (int i = 0; i < count; i++) {
      shortest = Math.min(shortest, lengths[i]);
    }
    return shortest;
  }

  int longest() {
    int longest = ABSENT;
    for (int i = 0; i < count; i++) {
      longest = Math.max(longest, lengths[i]);
    }
    return longest;
  }
}
