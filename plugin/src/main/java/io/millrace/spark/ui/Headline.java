package io.millrace.spark.ui;

import io.millrace.log.Text;
import io.millrace.spark.report.Advice;
import io.millrace.spark.report.Advice.Tone;
import io.millrace.spark.report.ExecutorStatus;
import io.millrace.spark.report.Gain;
import io.millrace.spark.report.Overview;
import io.millrace.spark.report.Report;
import io.millrace.spark.report.Route;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** What the application gained, and whether it needs its operator. */
final class Headline {
  private Headline() {}

  static Html of(Overview overview, boolean localMode, boolean live) {
    List<Gain> gains = Gain.of(overview);
    Advice advice =
        Advice.ofTrouble(overview)
            .or(() -> silence(overview))
            .orElseGet(() -> calm(overview.total(), localMode, live));
    return Html.of(
        """
        <div class="headline">%s</div>
        %s
        <p class="verdict %s">%s</p>
        """,
        gains.isEmpty() ? withoutGain(overview, live) : lead(gains.get(0)),
        Html.join(
            gains.stream()
                .skip(1)
                .map(
                    gain -> Html.of("<p><strong>%s</strong> %s</p>", gain.figure(), gain.claim()))),
        advice.tone().name().toLowerCase(Locale.ROOT),
        advice.text());
  }

  private static Html lead(Gain gain) {
    return Html.of(
        "<div class=\"figure\">%s</div> <div class=\"claim\">%s</div>",
        gain.figure(), gain.claim());
  }

  private static Html withoutGain(Overview overview, boolean live) {
    boolean shuffled = overview.total().bytes() + overview.sparkBytesWritten() > 0;
    String claim =
        shuffled
            ? "No shuffle bytes were saved"
            : "Millrace has read no shuffle blocks" + (live ? " yet" : "");
    return Html.of("<div class=\"claim\">%s.</div>", claim);
  }

  /** A task's fallbacks count only at its end, so "nothing fell back" may be untrue meanwhile. */
  private static Optional<Advice> silence(Overview overview) {
    long silent = overview.count(ExecutorStatus.DEAD);
    String text =
        "%s %s silent, so tasks may be waiting. Their fallbacks show when they end."
            .formatted(Text.count(silent, "executor"), silent == 1 ? "is" : "are");
    return silent == 0 ? Optional.empty() : Optional.of(new Advice(Tone.QUIET, text));
  }

  private static Advice calm(Report total, boolean localMode, boolean live) {
    if (localMode) {
      return new Advice(
          Tone.QUIET, "Spark runs in local mode, which has no peers and needs no carrier.");
    }
    if (total.bytes() == 0) {
      return new Advice(
          Tone.QUIET,
          live
              ? "Reload this page when a task that reads a shuffle has ended."
              : "Nothing crossed the network.");
    }
    return total.bytes(Route.LOCAL) + total.bytes(Route.SAME_HOST) == total.bytes()
        ? new Advice(
            Tone.QUIET, "Nothing had to cross the network: every block was on its reader's host.")
        : new Advice(Tone.GOOD, "Nothing fell back.");
  }
}
