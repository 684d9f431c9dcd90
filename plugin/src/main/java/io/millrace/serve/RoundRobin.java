package io.millrace.serve;

import static java.util.Objects.requireNonNull;

import io.millrace.carrier.Session;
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
final class RoundRobin {
  /** A request that waits for a window. */
  record Job(Session session, long requestId, Message.Request request) {}

  private final Map<Session, Queue<Job>> waiting = new LinkedHashMap<>();
  private final Map<Session, Integer> held = new HashMap<>();
  private final WindowPool pool;

  RoundRobin(WindowPool pool) {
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
            .filter(each -> plenty || !held.containsKey(each))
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
    return job;
  }

  void finish(Job job) {
    held.computeIfPresent(job.session(), (same, count) -> count == 1 ? null : count - 1);
  }

  void forget(Session session) {
    waiting.remove(session);
  }

  int windowsOf(Session session) {
    return held.getOrDefault(session, 0);
  }
}
