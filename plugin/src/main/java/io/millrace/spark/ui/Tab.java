package io.millrace.spark.ui;

import io.millrace.log.Loggers;
import io.millrace.spark.compat.SparkVersion;
import io.millrace.spark.report.Overview;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.ui.SparkUI;
import org.apache.spark.ui.SparkUITab;
import org.slf4j.Logger;

/** The "Millrace" tab. Spark puts its own filters and access rules before it, as for any tab. */
public final class Tab {
  private static final Logger LOG = Loggers.of(Tab.class);

  private Tab() {}

  /** What an event log says of an application, and a remark on that, which may be empty. */
  public record Past(Overview overview, boolean localMode, String remark) {}

  /** Does nothing if the UI is off, and never throws. */
  public static void attach(SparkContext context, Supplier<Overview> overview) {
    try {
      if (context.ui().isDefined()) {
        Page page = new Page(context.isLocal());
        attach(context.ui().get(), () -> page.live(overview.get()));
      }
    } catch (IOException | RuntimeException | LinkageError e) {
      LOG.warn("Spark's UI will have no Millrace tab. Shuffles are not affected.", e);
    }
  }

  /** Does nothing for an application of which nothing is stored, and never throws. */
  public static void attachHistory(SparkUI ui, Supplier<Optional<Past>> stored) {
    try {
      Optional<Past> found = stored.get();
      if (found.isPresent()) {
        Past past = found.get();
        Html html = new Page(past.localMode()).past(past.overview(), past.remark());
        attach(ui, () -> html);
      }
    } catch (IOException | RuntimeException | LinkageError e) {
      LOG.warn("This application will have no Millrace tab.", e);
    }
  }

  private static void attach(SparkUI ui, Supplier<Html> content) {
    SparkUITab tab = new SparkUITab(ui, "millrace") {};
    SparkVersion.attachPage(ui, tab, () -> content.get().markup());
    ui.attachTab(tab);
  }
}
