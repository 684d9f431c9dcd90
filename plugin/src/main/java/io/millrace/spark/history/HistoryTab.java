package io.millrace.spark.history;

import io.millrace.spark.compat.Unchecked;
import io.millrace.spark.history.HistoryPlugin.Kept;
import io.millrace.spark.ui.Tab;
import java.util.NoSuchElementException;
import java.util.Optional;
import org.apache.spark.ui.SparkUI;

/** The tab of an application whose log has a summary. */
final class HistoryTab {
  private HistoryTab() {}

  static void attach(SparkUI ui) {
    Tab.attachHistory(ui, () -> kept(ui).map(StoredSummary::of).map(HistoryTab::past));
  }

  private static Optional<MillraceSummary> kept(SparkUI ui) {
    try {
      return Optional.of(ui.store().store().read(Kept.class, HistoryPlugin.KEY).summary);
    } catch (NoSuchElementException e) {
      return Optional.empty();
    } catch (Exception e) {
      throw Unchecked.raise(e);
    }
  }

  private static Tab.Past past(StoredSummary summary) {
    StringBuilder remark = new StringBuilder();
    if (summary.version() > StoredSummary.VERSION) {
      remark.append("A later Millrace wrote this log, and may show more of it. ");
    }
    if (!summary.complete()) {
      remark.append("These figures are from before the application's end. ");
    }
    if (summary.executorsLeftOut() > 0) {
      remark.append(summary.executorsLeftOut() + " more executors count in the sums.");
    }
    return new Tab.Past(Summaries.overviewOf(summary), summary.localMode(), remark.toString());
  }
}
