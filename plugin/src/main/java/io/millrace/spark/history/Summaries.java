package io.millrace.spark.history;

import io.millrace.membership.Listing;
import io.millrace.metrics.Counter;
import io.millrace.spark.history.StoredSummary.Executor;
import io.millrace.spark.history.StoredSummary.Fallback;
import io.millrace.spark.history.StoredSummary.Figures;
import io.millrace.spark.report.Fallbacks;
import io.millrace.spark.report.Level;
import io.millrace.spark.report.Overview;
import io.millrace.spark.report.Reason;
import io.millrace.spark.report.Report;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** From an overview to what is stored of it, and back. */
final class Summaries {
  private static final int MOST_EXECUTORS = 50;

  private static final Comparator<Overview.Executor> TROUBLED_FIRST =
      Comparator.comparingLong((Overview.Executor each) -> each.report().get(Counter.FALLBACKS))
          .thenComparing(each -> !each.withoutUcx().isEmpty())
          .thenComparingLong(each -> each.report().bytes())
          .reversed();

  private Summaries() {}

  static StoredSummary of(Overview overview, boolean complete, boolean localMode, boolean ucxOff) {
    List<Executor> listed =
        overview.executors().stream()
            .sorted(TROUBLED_FIRST)
            .limit(MOST_EXECUTORS)
            .map(Summaries::stored)
            .toList();
    return new StoredSummary(
        StoredSummary.VERSION,
        complete,
        localMode,
        ucxOff,
        overview.sparkBytesRead(),
        stored(overview.total(), fallbacksOf(overview.total())),
        listed,
        overview.executors().size() - listed.size());
  }

  /** Names that this release does not know are left out. */
  static Overview overviewOf(StoredSummary summary) {
    return new Overview(
        restored(summary.total()),
        summary.executors().stream().map(Summaries::restored).toList(),
        summary.sparkBytesRead());
  }

  private static Executor stored(Overview.Executor executor) {
    return new Executor(
        executor.id(),
        executor.host(),
        executor.withoutUcx(),
        stored(executor.report(), List.of()));
  }

  private static Figures stored(Report report, List<Fallback> fallbacks) {
    Map<String, Long> metrics = new TreeMap<>();
    report.counters().forEach((counter, value) -> metrics.put(name(counter), value));
    report.levels().forEach((level, value) -> metrics.put(name(level), value));
    metrics.values().removeIf(value -> value == 0);
    return new Figures(metrics, fallbacks, report.transports().stream().sorted().toList());
  }

  private static List<Fallback> fallbacksOf(Report report) {
    return Reason.all().stream()
        .filter(report.fallbacks()::containsKey)
        .map(
            reason -> {
              Fallbacks some = report.get(reason);
              return new Fallback(reason.toString(), some.count(), some.blocks(), some.example());
            })
        .toList();
  }

  private static Overview.Executor restored(Executor executor) {
    Listing listing =
        executor.withoutUcx().isEmpty()
            ? new Listing.Departed()
            : new Listing.WithoutUcx(executor.withoutUcx());
    return new Overview.Executor(
        executor.id(),
        executor.host(),
        listing,
        executor.withoutUcx(),
        restored(executor.figures()));
  }

  private static Report restored(Figures figures) {
    Map<Reason, Fallbacks> fallbacks = new TreeMap<>();
    for (Fallback some : figures.fallbacks()) {
      Reason.all().stream()
          .filter(reason -> reason.toString().equals(some.reason()))
          .forEach(
              reason ->
                  fallbacks.put(
                      reason, new Fallbacks(some.count(), some.blocks(), some.example())));
    }
    return new Report(
        numbers(Counter.class, figures),
        numbers(Level.class, figures),
        fallbacks,
        Set.copyOf(figures.transports()));
  }

  private static <K extends Enum<K>> Map<K, Long> numbers(Class<K> keys, Figures figures) {
    Map<K, Long> numbers = new EnumMap<>(keys);
    for (K key : keys.getEnumConstants()) {
      numbers.put(key, figures.metrics().getOrDefault(name(key), 0L));
    }
    return numbers;
  }

  private static String name(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }
}
