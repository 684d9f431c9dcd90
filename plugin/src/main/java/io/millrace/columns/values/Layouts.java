package io.millrace.columns.values;

import java.util.List;

/** The layouts, in the order in which they are tried. A column's first byte is a place here. */
final class Layouts {
  /** It takes any values. */
  static final Layout TEXT = new Text();

  static final List<Layout> ALL =
      List.of(new Repeats(), new Gaps(), new Lists(), new Maps(), new Structs(), new Codes(), TEXT);

  private Layouts() {}
}
