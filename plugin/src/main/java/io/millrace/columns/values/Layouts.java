package io.millrace.columns.values;

import io.millrace.columns.bytes.ByteReader;
import io.millrace.columns.bytes.Malformed;
import io.millrace.columns.bytes.ByteWriter;
import io.millrace.columns.bytes.Words;

import io.millrace.columns.numbers.Numbers;
import io.millrace.columns.numbers.Marks;
import io.millrace.columns.numbers.Distinct;
import java.util.Arrays;

import java.util.List;

/** The layouts, in the order in which they are tried. A column's first byte is a place here. */
final class Layouts {
  /** It takes any values. */
  static final Layout TEXT = new Text();

  static final List<Layout> ALL =
      List.of(
          new Repeats(),
          new Gaps(),
          new Decimals(),
          new Lists(),
          new Maps(),
          new Structs(),
          new Codes(),
          TEXT);

  private Layouts() {}
}
