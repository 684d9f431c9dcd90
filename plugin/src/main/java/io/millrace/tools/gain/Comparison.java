package io.millrace.tools.gain;

import io.millrace.metrics.Counter;
import io.millrace.tools.logs.Application;
import io.millrace.tools.logs.Quantity;
import io.millrace.tools.logs.Stage;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToLongFunction;

/** Two runs side by side. Its fields are those of {@code compare --json}. */
public record Comparison(Run before, Run after, List<StagePair> stages, List<String> warnings) {
  private static final List<Map.Entry<String, Counter>> PATHS =
      List.of(
          Map.entry("UCX", Counter.UCX_BYTES_READ),
          Map.entry("Netty carrier", Counter.NETTY_CARRIER_BYTES_READ),
          Map.entry("Spark's fetcher", Counter.NETTY_BYTES_READ),
          Map.entry("same host", Counter.SAME_HOST_BYTES_READ),
          Map.entry("local", Counter.LOCAL_BYTES_READ));

  /**
   * One whole application.
   *
   * @param bytesByPath Millrace's count, or Spark's without one
   */
  public record Run(
      String log,
      String id,
      String name,
      String shuffle,
      Figures total,
      Map<String, Long> bytesByPath,
      Map<String, Long> fallbacks) {}

  public record StagePair(
      int beforeId, int afterId, String name, String operators, Figures before, Figures after) {}

  /** A stage's, or the sum of all with the time in jobs and queries. */
  public record Figures(
      double seconds,
      double cpuSeconds,
      double fetchWaitSeconds,
      long shuffleBytesWritten,
      long shuffleBytesRead,
      long spilledBytes) {
    static Figures of(long millis, ToLongFunction<Quantity> sum) {
      return new Figures(
          millis / 1e3,
          sum.applyAsLong(Quantity.CPU_NANOS) / 1e9,
          sum.applyAsLong(Quantity.FETCH_WAIT_MILLIS) / 1e3,
          sum.applyAsLong(Quantity.BYTES_WRITTEN),
          sum.applyAsLong(Quantity.LOCAL_BYTES_READ) + sum.applyAsLong(Quantity.REMOTE_BYTES_READ),
          sum.applyAsLong(Quantity.SPILLED_BYTES));
    }
  }

  public static Comparison of(Application before, Application after) {
    Matching matching = new Matching(before.stages(), after.stages());
    return new Comparison(
        run(before),
        run(after),
        matching.pairs.stream().map(pair -> stagePair(pair.before(), pair.after())).toList(),
        Confounders.between(before, after, matching));
  }

  private static StagePair stagePair(Stage before, Stage after) {
    return new StagePair(
        before.id(),
        after.id(),
        before.name(),
        before.operators(),
        Figures.of(before.millis(), before::get),
        Figures.of(after.millis(), after::get));
  }

  private static Run run(Application application) {
    return new Run(
        application.log().toString(),
        application.id(),
        application.name(),
        application.manager().name().toLowerCase(Locale.ROOT),
        Figures.of(application.busyMillis(), application::sum),
        bytesByPath(application),
        application.fallbacks());
  }

  private static Map<String, Long> bytesByPath(Application application) {
    Map<String, Long> bytes = new LinkedHashMap<>();
    if (application.millrace().isEmpty()) {
      bytes.put(
          application.manager().isStock() ? "Spark's fetcher" : "remote",
          application.sum(Quantity.REMOTE_BYTES_READ));
      bytes.put("local or same host", application.sum(Quantity.LOCAL_BYTES_READ));
    } else {
      for (Map.Entry<String, Counter> path : PATHS) {
        String metric = path.getValue().name().toLowerCase(Locale.ROOT);
        bytes.put(path.getKey(), application.millrace().getOrDefault(metric, 0L));
      }
      long counted = bytes.values().stream().mapToLong(Long::longValue).sum();
      bytes.put("not counted by Millrace", application.sum(Stage::bytesRead) - counted);
    }
    bytes.values().removeIf(count -> count <= 0);
    return bytes;
  }
}
