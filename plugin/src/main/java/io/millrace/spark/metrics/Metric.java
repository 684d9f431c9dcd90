package io.millrace.spark.metrics;

import io.millrace.metrics.Counter;
import io.millrace.spark.report.ExecutorStatus;
import io.millrace.spark.report.Level;
import io.millrace.spark.report.Overview;
import io.millrace.wire.Cause;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.ToLongFunction;

/** One figure that Spark's sinks show. The table in docs/monitoring.md is made from these. */
public record Metric(String name, Kind kind, String meaning, ToLongFunction<Overview> value) {

  /** A counter only grows. */
  public enum Kind {
    COUNTER,
    GAUGE
  }

  public static List<Metric> ofExecutor() {
    List<Metric> table = new ArrayList<>();
    for (Counter each : Counter.values()) {
      table.add(new Metric(name("", each), Kind.COUNTER, each.meaning(), o -> o.total().get(each)));
    }
    for (Cause each : Cause.values()) {
      String name = name("fallbacks.", each);
      table.add(new Metric(name, Kind.COUNTER, each.meaning(), o -> o.total().get(each).count()));
    }
    for (Level each : Level.values()) {
      table.add(new Metric(name("", each), Kind.GAUGE, each.meaning(), o -> o.total().get(each)));
    }
    return table;
  }

  /** The same for all executors together, and their health. */
  public static List<Metric> ofDriver() {
    List<Metric> table = ofExecutor();
    for (ExecutorStatus each : ExecutorStatus.values()) {
      table.add(
          new Metric(name("executors.", each), Kind.GAUGE, each.meaning(), o -> o.count(each)));
    }
    table.add(
        new Metric(
            "executors.without_ucx",
            Kind.GAUGE,
            "Executors that have RDMA or were asked for UCX, and cannot use it.",
            o ->
                o.executors().stream()
                    .filter(each -> each.hasUcxFault() && each.status() != ExecutorStatus.DEPARTED)
                    .count()));
    table.add(
        new Metric(
            "uncounted_bytes_read",
            Kind.GAUGE,
            "Shuffle bytes that Spark has counted and Millrace has not.",
            Overview::uncountedBytes));
    return table;
  }

  private static String name(String prefix, Object constant) {
    return prefix + constant.toString().toLowerCase(Locale.ROOT);
  }
}
