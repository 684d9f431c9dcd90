package io.millrace.spark.ui;

import io.millrace.log.Loggers;
import io.millrace.spark.compat.SparkVersion;
import io.millrace.spark.report.Overview;
import java.io.IOException;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.ui.SparkUI;
import org.apache.spark.ui.SparkUITab;
import org.slf4j.Logger;

/** The "Millrace" tab. Spark puts its own filters and access rules before it, as for any tab. */
public final class Tab {
  private static final Logger LOG = Loggers.of(Tab.class);

  private Tab() {}

  /**
   * Does nothing if the UI is off, and never throws. {@code ucxOff} means by the settings, and not
   * by a fault.
   */
  public static void attach(SparkContext context, Supplier<Overview> overview, boolean ucxOff) {
    try {
      if (context.ui().isDefined()) {
        SparkUI ui = context.ui().get();
        Page page = new Page(context.isLocal(), ucxOff);
        SparkUITab tab = new SparkUITab(ui, "millrace") {};
        SparkVersion.attachPage(ui, tab, () -> page.of(overview.get()).markup());
        ui.attachTab(tab);
      }
    } catch (IOException | RuntimeException | LinkageError e) {
      LOG.warn("Spark's UI will have no Millrace tab. Shuffles are not affected.", e);
    }
  }
}
