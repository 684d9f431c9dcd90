package io.millrace.columns.values;

/** A guess at what a column of values holds. Any values come back exactly. */
interface Layout {
  /** Writes the values if the guess holds for all of them, and pays. */
  boolean write(Values values, ValueWriter out);

  Values read(int count, ValueReader in);
}
