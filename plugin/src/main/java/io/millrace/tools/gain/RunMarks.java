package io.millrace.tools.gain;

import java.util.regex.Pattern;

/** What tells one run of a job from the next, in its name or in a setting's value. */
final class RunMarks {
  private static final String FRACTION_AND_ZONE =
      "(?:[.,]\\d{3,9})?(?:Z|\\+\\d\\d:?\\d\\d|-\\d\\d:\\d\\d)?";
  private static final Pattern MARK =
      Pattern.compile(
          String.join(
              "|",
              "\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}",
              "(?<!\\d)20\\d\\d([-_/]?)[01]\\d\\2[0-3]\\d([-_T ]?\\d\\d([-_:]?\\d\\d){0,2}"
                  + FRACTION_AND_ZONE
                  + ")?(?!\\d)",
              "(?<![\\d.])[0-3]?\\d[-/.][0-3]?\\d[-/.]20\\d\\d(?!\\d)",
              "(?<!\\d)\\d\\d:\\d\\d:\\d\\d" + FRACTION_AND_ZONE,
              // Seconds since 1970. Alone, such a number may be a size.
              "(?<=[-_ ])1[5-9]\\d{8}(?!\\d)",
              "\\bip(-\\d{1,3}){4}",
              "\\b\\d{1,3}(\\.\\d{1,3}){3}(:\\d+)?",
              "\\p{XDigit}{13,}+(_\\d++){0,3}",
              "(?<=\\brun-|\\blivy-session-)\\d+"));

  private RunMarks() {}

  /** With a star for each id, date, time and address. */
  static String masked(String text) {
    return MARK.matcher(text).replaceAll("*");
  }
}
