package io.millrace.spark.driver;

import io.millrace.metrics.Counter;
import io.millrace.metrics.Metrics;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.spark.util.Utils;

/** Bytes by path, and the causes of fallbacks: those of one reader, or their sum on the driver. */
public final class Usage {
  private static final Route[] ROUTES = Route.values();

  private final long[] bytes = new long[ROUTES.length];
  private final Set<String> transports = new TreeSet<>();
  private final Map<String, Long> fallbacks = new TreeMap<>();

  @SuppressWarnings("EnumOrdinal") // It is called for each block.
  public synchronized void addBytes(Route route, long amount) {
    bytes[route.ordinal()] += amount;
  }

  public synchronized void addTransports(Collection<String> names) {
    transports.addAll(names);
  }

  /** Counts one reader's turn to Netty for one peer. */
  public synchronized void addFallback(String cause) {
    fallbacks.merge(cause, 1L, Long::sum);
  }

  public synchronized void addTo(Metrics metrics) {
    for (int i = 0; i < ROUTES.length; i++) {
      metrics.add(ROUTES[i].counter, bytes[i]);
    }
    fallbacks.values().forEach(count -> metrics.add(Counter.FALLBACKS, count));
  }

  /** The bytes of each route, then the transports, then each cause and its count. */
  synchronized List<String> toWords() {
    List<String> words = new ArrayList<>();
    Arrays.stream(bytes).forEach(amount -> words.add(Long.toString(amount)));
    words.add(String.join(",", transports));
    fallbacks.forEach((cause, count) -> Collections.addAll(words, cause, count.toString()));
    return words;
  }

  synchronized void addWords(List<String> words) {
    Iterator<String> word = words.iterator();
    for (int i = 0; i < ROUTES.length; i++) {
      bytes[i] += Long.parseLong(word.next());
    }
    Stream.of(word.next().split(",")).filter(name -> !name.isEmpty()).forEach(transports::add);
    while (word.hasNext()) {
      fallbacks.merge(word.next(), Long.parseLong(word.next()), Long::sum);
    }
  }

  @Override
  public synchronized String toString() {
    StringJoiner paths = new StringJoiner(", ");
    for (int i = 0; i < ROUTES.length; i++) {
      paths.add(Utils.bytesToString(bytes[i]) + " " + ROUTES[i].words);
    }
    StringJoiner causes = new StringJoiner(", ").setEmptyValue("none");
    fallbacks.forEach((cause, count) -> causes.add(count + " " + cause));
    return "%s; UCX transport: %s; fallbacks: %s"
        .formatted(paths, transports.isEmpty() ? "none" : String.join(", ", transports), causes);
  }
}
