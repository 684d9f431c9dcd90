package io.millrace.spark.ui;

import io.millrace.metrics.Counter;
import io.millrace.spark.report.ExecutorStatus;
import io.millrace.spark.report.Level;
import io.millrace.spark.report.Overview;
import io.millrace.spark.report.Overview.Executor;
import io.millrace.spark.report.Report;
import io.millrace.spark.report.Route;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Each executor's transport, health, throughput and latency. */
final class ExecutorTable {
  private record Column(String title, String help, Function<Executor, Html> cell) {}

  /** These say nothing of an application that has ended. */
  private static final Set<String> ONLY_LIVE = Set.of("Health", "Reading now", "Windows");

  /** While the application runs, the column on health says this. */
  private static final String LEFT = "Left";

  /** Most clusters have no UCX, and a column of "0%" would look like a fault there. */
  private static final Set<String> ONLY_WITH_UCX = Set.of("Transport / device", "UCX share");

  /** The columns that hold no figures. */
  private static final Set<String> WORDS =
      Set.of("Executor", "Host", "Health", LEFT, "Transport / device");

  private static final List<Column> COLUMNS =
      List.of(
          new Column("Executor", "Its id in Spark", each -> Cells.text(each.id())),
          new Column("Host", "Where it runs", each -> Cells.text(each.host())),
          new Column(
              "Health",
              "What its heartbeats tell the driver",
              each ->
                  Html.of(
                      "<td>%s</td>",
                      departure(each).orElse(badge(each.status(), each.status().label())))),
          new Column(
              LEFT,
              "How it left before the application's end",
              each ->
                  departure(each)
                      .map(badge -> Html.of("<td>%s</td>", badge))
                      .orElse(Cells.text(""))),
          new Column(
              "Transport / device",
              "What UCX chose when it read from its peers",
              each -> Cells.text(each.report().transportNames())),
          new Column(
              "UCX share",
              "Of the bytes that it read across the network",
              each -> ucxShare(each.report())),
          new Column(
              "Read",
              "Bytes that it read over either carrier",
              each -> Cells.bytes(each.report().carriedBytes())),
          new Column(
              "Served",
              "Bytes that it served over either carrier",
              each -> Cells.bytes(Counter.bytesSent(each.report()::get))),
          new Column(
              "Reading now",
              "Over either carrier, in the last second",
              each -> Cells.rate(now(each, Level.RECEIVED_BYTES_PER_SECOND))),
          new Column(
              "Peak",
              "The most that it has read over them in one second",
              each -> Cells.rate(each.report().get(Level.PEAK_RECEIVED_BYTES_PER_SECOND))),
          new Column(
              "Latency p50",
              "From a request to the last byte of its reply, for recent requests",
              each -> Cells.millis(each.report().get(Level.LATENCY_P50_MICROS))),
          new Column(
              "p99",
              "The 99th percentile of the same",
              each -> Cells.millis(each.report().get(Level.LATENCY_P99_MICROS))),
          new Column(
              "Windows",
              "In use now, for fetching and serving",
              each ->
                  Cells.count(
                      now(each, Level.FETCHING_WINDOWS_IN_USE)
                          + now(each, Level.SERVING_WINDOWS_IN_USE))),
          new Column(
              "Fallbacks",
              "Times that one of its tasks took Spark's fetcher to a peer",
              each -> Cells.count(each.report().get(Counter.FALLBACKS))));

  /** The living first, and 9 before 10. */
  static final Comparator<Executor> ORDER =
      Comparator.comparing((Executor each) -> each.status() == ExecutorStatus.DEPARTED)
          .thenComparing(each -> each.departure().isPresent())
          .thenComparingInt(each -> each.id().length())
          .thenComparing(Executor::id);

  private ExecutorTable() {}

  static Html of(Overview overview, boolean live) {
    if (overview.executors().isEmpty()) {
      return Html.of("<h4>Executors</h4> <p class=\"aside\">No executor has reported yet.</p>");
    }
    boolean showsLeft =
        !live && overview.executors().stream().anyMatch(each -> each.departure().isPresent());
    boolean usedUcx = !overview.total().transports().isEmpty();
    List<Column> columns =
        COLUMNS.stream()
            .filter(column -> live || !ONLY_LIVE.contains(column.title()))
            .filter(column -> usedUcx || !ONLY_WITH_UCX.contains(column.title()))
            .filter(column -> showsLeft || !column.title().equals(LEFT))
            .toList();
    return Html.of(
        """
        <h4>Executors <span class="tally">%s</span></h4>
        <div class="scrolls"><table class="table table-sm sortable executors">
          <thead><tr>%s</tr></thead>
          <tbody>%s</tbody>
        </table></div>
        """,
        Html.join(
            Stream.of(ExecutorStatus.values())
                .filter(status -> live && overview.count(status) > 0)
                .map(status -> badge(status, overview.count(status) + " " + status.label()))),
        Html.join(columns.stream().map(ExecutorTable::head)),
        Html.join(overview.executors().stream().sorted(ORDER).map(each -> row(each, columns))));
  }

  /** Spark's script sorts at a click on the cell, and a button turns keys into such clicks. */
  private static Html head(Column column) {
    return Html.of(
        "<th class=\"%s\" title=\"%s\"><button type=\"button\">%s</button></th>",
        WORDS.contains(column.title()) ? "" : "number", column.help(), column.title());
  }

  private static Optional<Html> departure(Executor executor) {
    return executor.departure().map(kind -> badge(kind, kind.label()));
  }

  private static Html row(Executor executor, List<Column> columns) {
    return Html.of(
        "<tr>%s</tr>", Html.join(columns.stream().map(column -> column.cell().apply(executor))));
  }

  private static Html ucxShare(Report report) {
    long ucx = report.bytes(Route.UCX);
    return Cells.share(
        ucx, ucx + report.bytes(Route.NETTY_CARRIER) + report.bytes(Route.SPARKS_FETCHER));
  }

  /** The last report of an executor that is gone says nothing about now. */
  private static long now(Executor executor, Level level) {
    return executor.status() == ExecutorStatus.DEPARTED ? 0 : executor.report().get(level);
  }

  private static Html badge(Enum<?> status, String text) {
    return Html.of("<span class=\"status %s\">%s</span>", status, text);
  }
}
