package io.millrace.tools.gain;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;

/** Figures for a person, in ASCII, since a cluster's gateway often has no other locale. */
final class Units {
  private static final List<String> SIZES = List.of("B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB");

  private Units() {}

  static String bytes(double bytes) {
    int power = Math.max(0, Math.getExponent(bytes) / 10);
    return format(
        power == 0 ? "%.0f %s" : "%.1f %s", bytes / (1L << (10 * power)), SIZES.get(power));
  }

  static String time(double seconds) {
    if (seconds < 120) {
      return format("%.1f s", seconds);
    }
    return seconds < 7200 ? format("%.1f min", seconds / 60) : format("%.1f h", seconds / 3600);
  }

  /** Without a unit, and with two digits where they are few. */
  static String hours(double seconds) {
    double hours = seconds / 3600;
    return hours >= 10
        ? format("%,.0f", hours)
        : BigDecimal.valueOf(hours).round(new MathContext(2)).stripTrailingZeros().toPlainString();
  }

  static String firstFew(List<String> all, int most) {
    int more = all.size() - most;
    return more > 0
        ? String.join(", ", all.subList(0, most)) + " and " + more + " more"
        : String.join(", ", all);
  }

  static String percent(double share) {
    return format("%.0f%%", 100 * share);
  }

  static String ratio(double ratio) {
    return format("%.2fx", ratio);
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private static String format(String template, Object... values) {
    return String.format(Locale.ROOT, template, values);
  }
}
