package io.millrace.spark.report;

import io.millrace.log.Text;
import io.millrace.loop.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Who has left, and which fallbacks that explains. Readers often miss an executor before Spark
 * does, so their fallbacks wait here for a while. The ledger's lock guards it.
 */
final class DepartureLog {
  /** Spark looks for overdue heartbeats only once a minute, and reports lag. */
  private static final Duration SLACK = Duration.ofMinutes(3);

  /** Some jobs set a timeout that means "never", and fallbacks cannot wait for that. */
  private static final Duration LONGEST_TIMEOUT = Duration.ofDays(1);

  /** Fallbacks are dated to this. One that was released worked until about so long before. */
  private static final Duration TICK = Duration.ofSeconds(10);

  private static final int MOST_KEPT = 1000;
  private static final int MOST_TOLD = 5;
  private static final int LONGEST_REASON = 500;

  private final Clock clock;
  private final Duration beforeALoss;
  private final Map<String, TreeMap<Long, Long>> waitingByPeerAndTick = new HashMap<>();
  private final Map<String, Departure> gone = new LinkedHashMap<>();
  private long lost;
  private long explained;

  DepartureLog(Clock clock, Duration heartbeatTimeout) {
    this.clock = clock;
    beforeALoss = Collections.min(List.of(heartbeatTimeout, LONGEST_TIMEOUT)).plus(SLACK);
  }

  void addFallbacks(String peer, long count) {
    if (gone.computeIfPresent(peer, (unused, known) -> known.plus(count)) != null) {
      explained += count;
      return;
    }
    TreeMap<Long, Long> waiting =
        waitingByPeerAndTick.computeIfAbsent(peer, unused -> new TreeMap<>());
    waiting.merge(tick(Duration.ZERO), count, Long::sum);
    waiting.headMap(tick(beforeALoss)).clear();
  }

  void add(String executor, String host, String reason) {
    Departure.Kind kind = Departure.Kind.of(reason);
    TreeMap<Long, Long> waiting = waitingByPeerAndTick.remove(executor);
    long since = tick(kind == Departure.Kind.RELEASED ? TICK : beforeALoss);
    long caused =
        waiting == null ? 0 : waiting.tailMap(since).values().stream().mapToLong(n -> n).sum();
    explained += caused;
    lost += kind == Departure.Kind.LOST ? 1 : 0;
    String brief = reason.substring(0, Math.min(reason.length(), LONGEST_REASON));
    gone.put(executor, new Departure(executor, host, kind, Text.oneLine(brief).strip(), caused));
    if (gone.size() > MOST_KEPT) {
      gone.remove(gone.keySet().iterator().next());
    }
  }

  Optional<Departure.Kind> kindOf(String executor) {
    return Optional.ofNullable(gone.get(executor)).map(Departure::kind);
  }

  Departures departures() {
    List<Departure> all = new ArrayList<>(gone.values());
    Collections.reverse(all);
    return new Departures(
        lost, explained, all.stream().filter(Departure::isNews).limit(MOST_TOLD).toList());
  }

  private long tick(Duration ago) {
    return Math.floorDiv(clock.nanoTime() - ago.toNanos(), TICK.toNanos());
  }
}
