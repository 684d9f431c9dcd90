package io.millrace.spark.ui;

import io.millrace.fabric.Binding;
import io.millrace.membership.Listing;
import io.millrace.spark.report.Overview;
import io.millrace.spark.report.Overview.Executor;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Why executors have no UCX: one notice for each cause, from before the first shuffle on. */
final class Notices {
  /** A cause may name its host, and then each executor has its own. */
  private static final int MOST_SHOWN = 5;

  private Notices() {}

  static Html of(Overview overview, boolean ucxOff) {
    Map<String, List<String>> idsByReason = new LinkedHashMap<>();
    for (Executor executor : overview.executors().stream().sorted(ExecutorTable.ORDER).toList()) {
      if (executor.listing() instanceof Listing.WithoutUcx without) {
        idsByReason
            .computeIfAbsent(without.reason(), unused -> new ArrayList<>())
            .add(executor.id());
      }
    }
    return Html.join(
        idsByReason.entrySet().stream()
            .limit(MOST_SHOWN)
            .map(
                cause ->
                    ucxOff || Binding.isAbsence(cause.getKey())
                        ? remark(cause.getKey())
                        : notice(cause.getValue(), cause.getKey())));
  }

  /** Whether some have no UCX, and all of those only for want of a binding. */
  static boolean areAllRemarks(Overview overview) {
    Set<Boolean> harmless = new HashSet<>();
    for (Executor executor : overview.executors()) {
      if (executor.listing() instanceof Listing.WithoutUcx without) {
        harmless.add(Binding.isAbsence(without.reason()));
      }
    }
    return harmless.equals(Set.of(true));
  }

  private static Html remark(String reason) {
    return Html.of("<p class=\"aside\">UCX is off: %s</p>", reason);
  }

  private static Html notice(List<String> ids, String reason) {
    String others = ids.size() == 1 ? "" : " and " + (ids.size() - 1) + " more";
    return Html.of(
        "<p class=\"notice\"><strong>Executor %s%s cannot use UCX:</strong> %s</p>",
        ids.get(0), others, reason);
  }
}
