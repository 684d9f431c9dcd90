package io.millrace.spark.report;

import io.millrace.loop.Clock;
import io.millrace.membership.Listing;
import io.millrace.membership.Registry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** The driver's book of reports. Its size follows the executors that live, not all there were. */
public final class Ledger {
  private static final int DEPARTED_KEPT = 100;

  /** All executors together send no more. */
  private static final int REPORTS_A_SECOND = 250;

  /** Also how often an executor looks for news. */
  public static final Duration SHORTEST_PAUSE = Duration.ofMillis(100);

  private record Entry(String host, Report report) {}

  private final Registry directory;
  private final Supplier<Report> own;
  private final Supplier<Optional<CopyReport>> copies;
  private final Map<String, Entry> live = new HashMap<>();
  private final Map<String, Entry> departed = new LinkedHashMap<>();
  private final DepartureLog departures;
  private final LongAdder sparkBytesRead = new LongAdder();
  private final LongAdder sparkBytesWritten = new LongAdder();
  private volatile long activeAt = System.nanoTime() - 2 * SHORTEST_PAUSE.toNanos();
  private Report forgotten = Report.EMPTY;

  /**
   * {@code own} is what the driver has read itself, as it does in local mode. Spark keeps a silent
   * executor for {@code heartbeatTimeout}.
   */
  public Ledger(
      Registry directory,
      Supplier<Report> own,
      Supplier<Optional<CopyReport>> copies,
      Duration heartbeatTimeout) {
    departures = new DepartureLog(Clock.SYSTEM, heartbeatTimeout);
    this.copies = copies;
    this.directory = directory;
    this.own = own;
  }

  /** A report that comes after its executor's removal does not bring that back to life. */
  public synchronized void accept(String executor, String host, Report report) {
    activeAt = System.nanoTime();
    Map<String, Entry> book = departed.containsKey(executor) ? departed : live;
    if (book.containsKey(executor)
        || !(directory.lookup(executor).join() instanceof Listing.Departed)) {
      Entry before = book.put(executor, new Entry(host, report));
      report
          .unreachedSince(before == null ? Report.EMPTY : before.report())
          .forEach(departures::addFallbacks);
    }
  }

  /** How long an executor waits between two reports. */
  public synchronized Duration pause() {
    Duration share = Duration.ofSeconds(live.size()).dividedBy(REPORTS_A_SECOND);
    return Collections.max(List.of(share, SHORTEST_PAUSE));
  }

  /** An executor's task has shuffled, and its report may be behind its end. */
  public void expectNews() {
    activeAt = System.nanoTime();
  }

  /** Waits a moment for what a small cluster's executors may have held back. */
  public void awaitSettled() {
    long deadline = activeAt + 2 * SHORTEST_PAUSE.toNanos();
    while (deadline - System.nanoTime() > 0 && !Thread.currentThread().isInterrupted()) {
      LockSupport.parkNanos(deadline - System.nanoTime());
    }
  }

  /** Adds the shuffle bytes that Spark counted for a task. */
  public void addSparksCount(long bytesRead, long bytesWritten) {
    sparkBytesWritten.add(bytesWritten);
    sparkBytesRead.add(bytesRead);
  }

  public synchronized Set<String> names() {
    return Set.copyOf(live.keySet());
  }

  /** Notes why Spark removes an executor, ahead of {@link #remove}. Spark may say so twice. */
  public synchronized void addDeparture(String executor, String reason) {
    Entry last = live.get(executor);
    if (last != null) {
      departures.add(executor, last.host(), reason);
    }
  }

  public synchronized void remove(String executor) {
    Entry last = live.remove(executor);
    if (last != null) {
      departed.put(executor, last);
    }
    if (departed.size() > DEPARTED_KEPT) {
      Map.Entry<String, Entry> oldest = departed.entrySet().iterator().next();
      forgotten = Report.sum(List.of(forgotten, oldest.getValue().report().withoutLevels()));
      departed.remove(oldest.getKey());
    }
  }

  public Overview overview() {
    List<Overview.Executor> executors = new ArrayList<>();
    List<Report> reports = new ArrayList<>(List.of(own.get()));
    Departures left;
    synchronized (this) {
      left = departures.departures();
      reports.add(forgotten);
      departed.forEach((id, entry) -> executors.add(executor(id, entry, new Listing.Departed())));
      live.forEach((id, entry) -> executors.add(executor(id, entry, directory.lookup(id).join())));
    }
    for (Overview.Executor executor : executors) {
      boolean gone = executor.status() == ExecutorStatus.DEPARTED;
      reports.add(gone ? executor.report().withoutLevels() : executor.report());
    }
    return new Overview(
        Report.sum(reports),
        executors,
        left,
        sparkBytesRead.sum(),
        sparkBytesWritten.sum(),
        copies.get());
  }

  private Overview.Executor executor(String id, Entry entry, Listing listing) {
    return new Overview.Executor(id, entry.host(), listing, departures.kindOf(id), entry.report());
  }
}
