package io.millrace.columns.values;

import io.millrace.columns.bytes.Words;

/** A word that holds a value's offset in its upper half and its length in the lower. */
final class Pointer {
  /** A decimal of over 18 digits takes this much room in a row, whatever its length. */
  static final int WIDE = 2 * Words.BYTES;

  private Pointer() {}

  static long offset(long word) {
    return word >>> Integer.SIZE;
  }

  /** The bytes that a value takes in its owner, if that gives it at least {@code least}. */
  static int room(int length, int least) {
    return Math.max(least, Words.padded(length));
  }

  /**
   * Notes in {@code target} what a word of an owner points to, and gives the offset after it.
   * Negative unless that is the owner's next value, padded with zeros: only then does the word
   * follow from the value.
   */
  static int follow(
      long word, Values owners, int owner, int next, int least, Values target, int entry) {
    if (word == 0 && least == 0) {
      target.lengths[entry] = Values.ABSENT;
      return next;
    }
    int length = (int) word;
    int free = owners.lengths[owner] - next;
    if (offset(word) != next || length < 0 || length > free || least > free) {
      return -1;
    }
    int end = next + Words.padded(length);
    // Every owner starts with a word, so there is one to look at even if the value has none.
    long padding = ~(-1L >>> (-length * Byte.SIZE));
    if ((owners.word(owner, end - Words.BYTES) & padding) != 0) {
      return -1;
    }
    for (; end < next + least; end += Words.BYTES) {
      if (owners.word(owner, end) != 0) {
        return -1;
      }
    }
    target.starts[entry] = owners.starts[owner] + next;
    target.lengths[entry] = length;
    return end;
  }

  /** Puts a value into its owner at {@code next}, and gives the word that points to it. */
  static long place(Values values, int value, Values owners, int owner, int next) {
    int length = values.lengths[value];
    int to = owners.starts[owner] + next;
    Words.copyPadded(values.bytes, values.starts[value], owners.bytes, to, length);
    return length == Values.ABSENT ? 0 : (long) next << Integer.SIZE | length;
  }
}
