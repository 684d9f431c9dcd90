package io.millrace.columns.values;

import io.millrace.columns.bytes.Words;

/** A word that holds a value's offset in its upper half and its length in the lower. */
final class Pointer {
  /** In place of a length, for a word that does not point as it should. */
  static final int NOWHERE = -2;

  private Pointer() {}

  static long offset(long word) {
    return word >>> Integer.SIZE;
  }

  static long to(int offset, int length) {
    return length == Values.ABSENT ? 0 : (long) offset << Integer.SIZE | length;
  }

  /**
   * The length of what a word points to, if that is its owner's next value, padded with zeros. Only
   * then does the word follow from the value.
   */
  static int follow(long word, byte[] bytes, int owner, int ownerLength, int next) {
    if (word == 0) {
      return Values.ABSENT;
    }
    long length = word - ((long) next << Integer.SIZE);
    if (length < 0 || length > ownerLength - next) {
      return NOWHERE;
    }
    // Every owner starts with a word, so there is one to look at even if the value has none.
    long last = Words.get(bytes, owner + next + Words.padded((int) length) - Words.BYTES);
    return (last & ~(-1L >>> (-length * Byte.SIZE))) == 0 ? (int) length : NOWHERE;
  }
}
