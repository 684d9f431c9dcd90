package io.millrace.serve;

import static java.util.Objects.requireNonNull;

import io.millrace.connection.Session;
import io.millrace.memory.WindowPool;
import io.millrace.wire.Message;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Decides whose request gets the next window. Readers take turns, and one that holds a window gets
 * another only while half the pool is free, so stalled readers cannot pin what the others need.
 */
final class Turns {
  /** Two keep a disk busy. More only end together, and leave the socket idle until then. */
  private static final int LONG_READS_FOR_A_READER = 2;

  /** A request that waits for a window. */
  record Job(Session session, long requestId, Message.Request request) {}

  private final Map<Session, Queue<Job>> waiting = new LinkedHashMap<>();
  private final Map<Session, Integer> held = new HashMap<>();
  private final Map<Session, Integer> longReads = new HashMap<>();
  private final WindowPool pool;

  Turns(WindowPool pool) {
    this.pool = pool;
  }

  void add(Job job) {
    waiting.computeIfAbsent(job.session(), session -> new ArrayDeque<>()).add(job);
  }

  /** The next job, now counted as holding a window; or null if none may have one. */
  @Nullable Job next() {
    if (pool.available() == 0) {
      return null;
    }
    boolean plenty = pool.available() > pool.capacity() / 2;
    Session session =
        waiting.keySet().stream()
            .filter(each -> (plenty || !held.containsKey(each)) && !waitsForReads(each))
            .findFirst()
            .orElse(null);
    if (session == null) {
      return null;
    }
    Queue<Job> jobs = requireNonNull(waiting.remove(session));
    Job job = jobs.remove();
    if (!jobs.isEmpty()) {
      // To the back of the line.
      waiting.put(session, jobs);
    }
    held.merge(session, 1, Integer::sum);
    if (isLongRead(job)) {
      longReads.merge(session, 1, Integer::sum);
    }
    return job;
  }

  /** The job is done with the disk. It holds its window until {@link #finish}. */
  void onRead(Job job) {
    if (isLongRead(job)) {
      countDown(longReads, job.session());
    }
  }

  void finish(Job job) {
    countDown(held, job.session());
  }

  void forget(Session session) {
    waiting.remove(session);
  }

  int windowsOf(Session session) {
    return held.getOrDefault(session, 0);
  }

  private boolean waitsForReads(Session session) {
    return longReads.getOrDefault(session, 0) >= LONG_READS_FOR_A_READER
        && isLongRead(requireNonNull(waiting.get(session)).element());
  }

  private boolean isLongRead(Job job) {
    return job.session().sendsFiles()
        && job.request() instanceof Message.TransferRequest transfer
        && 2 * transfer.bytes() >= (long) pool.windowSize() * transfer.slices().size();
  }

  private static void countDown(Map<Session, Integer> counts, Session session) {
    counts.computeIfPresent(session, (same, count) -> count == 1 ? null : count - 1);
  }
}
