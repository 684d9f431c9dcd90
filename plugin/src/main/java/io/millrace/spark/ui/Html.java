package io.millrace.spark.ui;

import java.util.stream.Collectors;
import java.util.stream.Stream;
import scala.xml.Utility;

/** Markup. Whatever goes into it is escaped unless it is markup too, so text stays text. */
record Html(String markup) {
  static final Html NONE = new Html("");

  /** Fills each {@code %s} of a literal template. An attribute needs double quotes. */
  @SuppressWarnings("AnnotateFormatMethod")
  static Html of(String template, Object... values) {
    return new Html(template.formatted(Stream.of(values).map(Html::escaped).toArray()));
  }

  static Html join(Stream<Html> parts) {
    return new Html(parts.map(Html::markup).collect(Collectors.joining("\n")));
  }

  private static String escaped(Object value) {
    return value instanceof Html html ? html.markup : Utility.escape(value.toString());
  }
}
