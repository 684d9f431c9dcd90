package io.millrace.spark.ui;

import io.millrace.spark.report.Report;
import io.millrace.spark.report.Route;
import org.apache.spark.util.Utils;

/** The share of bytes that the carriers brought, and whether that is good. */
final class Headline {
  private Headline() {}

  /** {@code tone} is a class of the style sheet. */
  private record Verdict(String tone, String text) {}

  static Html of(Report total, boolean localMode, boolean live) {
    Verdict verdict = verdict(total, localMode, live);
    long all = total.bytes();
    return Html.of(
        """
        <div class="headline %s">
          <div class="figure">%s</div>
          <div><div class="claim">%s</div><div class="verdict">%s</div></div>
        </div>
        """,
        verdict.tone(),
        all == 0 ? "–" : Cells.percent(carried(total), all),
        all == 0
            ? "Millrace has read no shuffle blocks" + (live ? " yet" : "")
            : "of %s of shuffle reads went over %s"
                .formatted(Utils.bytesToString(all), carriers(total)),
        verdict.text());
  }

  private static long carried(Report total) {
    return total.bytes(Route.UCX) + total.bytes(Route.NETTY_CARRIER);
  }

  private static String carriers(Report total) {
    if (total.bytes(Route.NETTY_CARRIER) == 0) {
      return "UCX";
    }
    return (total.bytes(Route.UCX) == 0 ? "" : "UCX and ") + "the Netty carrier";
  }

  private static Verdict verdict(Report total, boolean localMode, boolean live) {
    long carried = carried(total);
    long bySpark = total.bytes(Route.SPARKS_FETCHER);
    if (localMode) {
      return new Verdict(
          "quiet", "Spark runs in local mode, which has no peers and needs no carrier.");
    }
    if (total.bytes() == 0) {
      return new Verdict(
          "quiet", live ? "Reload this page when a task that reads a shuffle has ended." : "");
    }
    if (carried + bySpark == 0) {
      return new Verdict(
          "quiet", "Nothing had to cross the network: every block was on its reader's host.");
    }
    if (bySpark == 0) {
      return new Verdict("good", "That is every byte that had to cross the network.");
    }
    String share =
        Cells.percent(bySpark, carried + bySpark) + " of the bytes that crossed the network";
    if (total.fallbacks().isEmpty()) {
      return new Verdict(
          "good", "Nothing fell back, but only Spark's fetcher could reach " + share + ".");
    }
    return new Verdict(
        carried == 0 ? "bad" : "mixed",
        "Tasks fell back to Spark's fetcher, which carried " + share + ".");
  }
}
