package io.millrace.spark.ui;

import io.millrace.carrier.CarrierKind;
import io.millrace.log.Text;
import io.millrace.rules.Absence;
import io.millrace.spark.report.ExecutorStatus;
import io.millrace.spark.report.Overview;
import io.millrace.spark.report.Overview.Executor;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Why executors lack a carrier: one notice for each cause, from before the first shuffle on. */
final class Notices {
  /** A cause may name its host, and then each executor has its own. */
  private static final int MOST_SHOWN = 5;

  private Notices() {}

  static Html of(Overview overview, boolean live) {
    Map<Map.Entry<CarrierKind, Absence>, List<String>> idsByCause = new LinkedHashMap<>();
    for (Executor executor : overview.executors().stream().sorted(ExecutorTable.ORDER).toList()) {
      if (!live || executor.status() != ExecutorStatus.DEPARTED) {
        for (Map.Entry<CarrierKind, Absence> cause : executor.report().absences().entrySet()) {
          idsByCause.computeIfAbsent(cause, unused -> new ArrayList<>()).add(executor.id());
        }
      }
    }
    return Html.join(
        idsByCause.entrySet().stream()
            .sorted(Comparator.comparing(each -> !each.getKey().getValue().isFault()))
            .limit(MOST_SHOWN)
            .map(
                each -> notice(each.getKey().getKey(), each.getKey().getValue(), each.getValue())));
  }

  private static Html notice(CarrierKind carrier, Absence why, List<String> ids) {
    String who =
        "Executor "
            + ids.get(0)
            + (ids.size() == 1 ? "" : " and " + Text.count(ids.size() - 1, "other"));
    return why.isFault()
        ? Html.of(
            "<p class=\"notice\"><strong>%s cannot use %s:</strong> %s</p>",
            who, carrier.words(), why.reason())
        : Html.of(
            "<p class=\"aside\">%s %s not use %s: %s</p>",
            who, ids.size() == 1 ? "does" : "do", carrier.words(), why.reason());
  }
}
