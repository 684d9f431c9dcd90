package io.millrace.sort;

/** Rows that tie so far, in the order of their ids. It is valid during one call of a step. */
public final class Group {
  /** One for each row: a clear sign bit, then bits of its key, then its id. */
  final long[] words;

  final int idBits;
  int from;
  int to;

  private final int idMask;

  Group(long[] words, int idBits) {
    this.words = words;
    this.idBits = idBits;
    this.idMask = (int) ((1L << idBits) - 1);
  }

  public int size() {
    return to - from;
  }

  public int id(int row) {
    return idAt(from + row);
  }

  int idAt(int position) {
    return (int) words[position] & idMask;
  }
}
