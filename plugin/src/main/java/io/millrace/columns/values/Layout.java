package io.millrace.columns.values;

import io.millrace.columns.bytes.ByteReader;
import io.millrace.columns.bytes.Malformed;
import io.millrace.columns.bytes.ByteWriter;
import io.millrace.columns.bytes.Words;

import io.millrace.columns.numbers.Numbers;
import io.millrace.columns.numbers.Marks;
import io.millrace.columns.numbers.Distinct;
import java.util.Arrays;

/** A guess at what a column of values holds. Any values come back exactly. */
interface Layout {
  /** Writes the values if the guess holds for all of them, and pays. */
  boolean write(Values values, ValueWriter out);

  Values read(int count, ValueReader in);
}
