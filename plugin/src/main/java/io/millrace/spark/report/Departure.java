package io.millrace.spark.report;

import io.millrace.log.Text;
import java.util.Locale;

/**
 * An executor that Spark removed while the application ran.
 *
 * @param reason in Spark's words
 * @param fallbacks how often tasks fell back because it was gone
 */
public record Departure(String executor, String host, Kind kind, String reason, long fallbacks) {
  /** The summary in the event log has these names. */
  public enum Kind {
    /** The driver had no more use for it. */
    RELEASED,
    /** It went after a notice. */
    DECOMMISSIONED,
    LOST;

    /** Spark gives its listeners only the text. */
    static Kind of(String reason) {
      if (reason.startsWith("Executor killed by driver")) {
        return RELEASED;
      }
      return reason.toLowerCase(Locale.ROOT).contains("decommission") ? DECOMMISSIONED : LOST;
    }

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  Departure plus(long moreFallbacks) {
    return new Departure(executor, host, kind, reason, fallbacks + moreFallbacks);
  }

  /** Executors come and go all the time under dynamic allocation. */
  boolean isNews() {
    return kind == Kind.LOST || fallbacks > 0;
  }

  public String what() {
    return Text.oneLine(
        "Executor %s on %s was %s%s."
            .formatted(
                executor,
                host,
                kind.label(),
                fallbacks == 0 ? "" : ", which caused " + Text.count(fallbacks, "fallback")));
  }
}
