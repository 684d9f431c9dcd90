package io.millrace.log;

import java.util.Locale;

/** Puts figures and others' text into sentences. */
public final class Text {
  private Text() {}

  /** Such as "1 task" and "1,200 tasks". */
  public static String count(long count, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
  }

  /** One line, with nothing that steers a terminal or turns the text around it. */
  public static String oneLine(String text) {
    // Spaces are tried only from the start of their run, or a long one would take quadratic time.
    return text.replaceAll("(?:(?<!\\s)\\s+)?[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]+\\s*", " ");
  }
}
