package io.millrace.spark.ui;

import io.millrace.log.Text;
import io.millrace.spark.report.Departure;
import io.millrace.spark.report.ExecutorStatus;
import io.millrace.spark.report.Overview;
import java.util.List;

/** Which executors were lost or have gone silent, and what to do about it. */
final class LossNotices {
  private LossNotices() {}

  static Html of(Overview overview) {
    return Html.of("%s %s", silent(overview), departed(overview));
  }

  private static Html silent(Overview overview) {
    List<Overview.Executor> dead =
        overview.executors().stream()
            .filter(each -> each.status() == ExecutorStatus.DEAD)
            .sorted(ExecutorTable.ORDER)
            .toList();
    if (dead.isEmpty()) {
      return Html.NONE;
    }
    return Html.of(
        """
        <p class="notice"><strong>No heartbeat comes from executor %s on %s%s.</strong> If the node
        is gone, Spark removes it within minutes. Otherwise, look for long garbage collections.</p>
        """,
        Text.oneLine(dead.get(0).id()),
        Text.oneLine(dead.get(0).host()),
        dead.size() == 1 ? "" : ", nor from " + Text.count(dead.size() - 1, "other"));
  }

  private static Html departed(Overview overview) {
    List<Departure> latest = overview.departures().latest();
    if (latest.isEmpty()) {
      return Html.NONE;
    }
    return Html.of(
        "<div class=\"notice departures\">%s <p>%s</p></div>",
        Html.join(
            latest.stream()
                .map(
                    each ->
                        Html.of(
                            "<p><strong>%s</strong> <span class=\"aside\">Spark's reason: %s</span></p>",
                            each.what(), each.reason()))),
        advice(overview));
  }

  private static String advice(Overview overview) {
    String again = "Spark makes a lost map output again if a job needs it.";
    return overview.departures().lost() == 0
        ? again
        : again
            + " If the node was taken away, as spot nodes are, there is nothing to do. Otherwise,"
            + " read the executor's log: it may have run out of memory.";
  }
}
