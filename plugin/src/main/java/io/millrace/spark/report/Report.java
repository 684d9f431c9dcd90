package io.millrace.spark.report;

import io.millrace.metrics.Counter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * All that an executor has done since its start, or the sum of that for several. So each report
 * replaces the one before, and one that is lost costs nothing.
 *
 * @param transports what UCX has used to read from peers, such as "tcp/eth0"
 */
public record Report(
    Map<Counter, Long> counters,
    Map<Level, Long> levels,
    Map<Reason, Fallbacks> fallbacks,
    Set<String> transports) {

  public static final Report EMPTY = new Report(Map.of(), Map.of(), Map.of(), Set.of());

  public long get(Counter counter) {
    return counters.getOrDefault(counter, 0L);
  }

  public long get(Level level) {
    return levels.getOrDefault(level, 0L);
  }

  public Fallbacks get(Reason reason) {
    return fallbacks.getOrDefault(reason, new Fallbacks(0, 0, ""));
  }

  public long bytes(Route route) {
    return get(route.bytes);
  }

  /** The bytes of all paths. */
  public long bytes() {
    return Stream.of(Route.values()).mapToLong(this::bytes).sum();
  }

  public long blocks(Route route) {
    return get(route.blocks);
  }

  /** The transports in order, with commas. */
  public String transportNames() {
    return String.join(", ", new TreeSet<>(transports));
  }

  /** What still holds when the executor is gone. */
  Report withoutLevels() {
    return new Report(counters, Map.of(), fallbacks, transports);
  }

  static Report sum(List<Report> reports) {
    Map<Counter, Long> counters = new EnumMap<>(Counter.class);
    Map<Level, Long> levels = new EnumMap<>(Level.class);
    Map<Reason, Fallbacks> fallbacks = new TreeMap<>();
    Set<String> transports = new TreeSet<>();
    for (Report report : reports) {
      report.counters.forEach((counter, value) -> counters.merge(counter, value, Long::sum));
      report.levels.forEach((level, value) -> levels.merge(level, value, level::combine));
      report.fallbacks.forEach((reason, some) -> fallbacks.merge(reason, some, Fallbacks::plus));
      transports.addAll(report.transports);
    }
    return new Report(counters, levels, fallbacks, transports);
  }

  /** For Spark's RPC: each counter, each level, the transports, and four words for each reason. */
  public List<String> toWords() {
    List<String> words = new ArrayList<>();
    Stream.of(Counter.values()).forEach(counter -> words.add(Long.toString(get(counter))));
    Stream.of(Level.values()).forEach(level -> words.add(Long.toString(get(level))));
    words.add(String.join(" ", transports));
    fallbacks.forEach(
        (reason, some) ->
            Collections.addAll(
                words,
                reason.toString(),
                Long.toString(some.count()),
                Long.toString(some.blocks()),
                some.example()));
    return words;
  }

  public static Report fromWords(List<String> words) {
    Iterator<String> word = words.iterator();
    Map<Counter, Long> counters = numbers(Counter.class, word);
    Map<Level, Long> levels = numbers(Level.class, word);
    Set<String> transports = new TreeSet<>(List.of(word.next().split(" ", -1)));
    transports.remove("");
    Map<Reason, Fallbacks> fallbacks = new TreeMap<>();
    while (word.hasNext()) {
      fallbacks.put(
          Reason.named(word.next()),
          new Fallbacks(Long.parseLong(word.next()), Long.parseLong(word.next()), word.next()));
    }
    return new Report(counters, levels, fallbacks, transports);
  }

  private static <K extends Enum<K>> Map<K, Long> numbers(Class<K> keys, Iterator<String> word) {
    Map<K, Long> numbers = new EnumMap<>(keys);
    for (K key : keys.getEnumConstants()) {
      numbers.put(key, Long.parseLong(word.next()));
    }
    return numbers;
  }
}
