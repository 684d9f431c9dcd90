package io.millrace.spark.report;

import io.millrace.log.Text;
import java.util.Optional;

/** Whether an application needs its operator. */
public record Advice(Tone tone, String text) {
  public enum Tone {
    GOOD,
    QUIET,
    MIXED,
    BAD
  }

  /** Empty if nothing fell back and no executor was lost. */
  public static Optional<Advice> ofTrouble(Overview overview) {
    Departures departures = overview.departures();
    String lost =
        departures.lost() == 0
            ? ""
            : "Spark lost " + Text.count(departures.lost(), "executor") + ". ";
    long unexplained = overview.unexplainedFallbacks();
    if (unexplained > 0) {
      Report total = overview.total();
      boolean allFellBack = total.carriedBytes() == 0 && total.bytes(Route.SPARKS_FETCHER) > 0;
      return Optional.of(
          new Advice(
              allFellBack ? Tone.BAD : Tone.MIXED,
              "%sTasks fell back to Spark's fetcher %s%s. Answers are right, but look into the reasons."
                  .formatted(
                      lost,
                      Text.count(unexplained, "time"),
                      departures.fallbacks() == 0 ? "" : " where no executor had left")));
    }
    if (departures.fallbacks() > 0) {
      return Optional.of(
          new Advice(
              Tone.QUIET,
              lost
                  + "Tasks fell back only where an executor had left, so Millrace needs no change."));
    }
    return lost.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Advice(Tone.QUIET, lost + "Nothing fell back, so Millrace needs no change."));
  }
}
