package io.millrace.columns.values;

/** A way to store a field that points, in every row, to that row's next value. */
interface Pointing {
  /** A field that was read, and waits for its rows to be laid out. */
  interface Placing {
    /** Sets the field in each row, puts its value at the row's end, and moves that end on. */
    void place(Values rows, int field, int[] ends);
  }

  /**
   * If this way fits all rows, writes the field and moves each row's end past its value.
   *
   * @param field the offset of its word in a row
   * @param ends the offset in each row at which the values so far have ended
   */
  boolean write(Values rows, int field, int[] ends, ValueWriter out);

  /** Adds the room that each value needs to its row's length. */
  Placing read(int[] lengths, ValueReader in);
}
