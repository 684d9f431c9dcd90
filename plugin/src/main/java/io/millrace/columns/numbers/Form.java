package io.millrace.columns.numbers;

import io.millrace.columns.bytes.ByteReader;
import io.millrace.columns.bytes.ByteWriter;

/** A way to turn a column of numbers into cheaper columns. Any numbers come back exactly. */
interface Form {
  /** Writes the column if this form pays. If not, the numbers are unchanged. */
  boolean write(Column column, ByteWriter out);

  void read(long[] numbers, int count, ByteReader in);
}
