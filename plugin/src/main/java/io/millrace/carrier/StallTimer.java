package io.millrace.carrier;

import java.util.Collection;

/**
 * Measures how long a queue has not moved. Deadlines count this, not total time, so that a peer
 * that is slow but alive is not given up on.
 */
public final class StallTimer {
  private static final long EMPTY = -1;

  private long head = EMPTY;
  private long since;

  /** Looks at the queue, whose entries are numbers that never repeat; returns nanoseconds. */
  public long measure(Collection<Long> queue, long now) {
    long current = queue.isEmpty() ? EMPTY : queue.iterator().next();
    if (current != head || current == EMPTY) {
      head = current;
      since = now;
    }
    return now - since;
  }

  /** As in "12 s" or "0.5 s". */
  public static String inWords(long nanos) {
    return "%.1f s".formatted(nanos / 1e9).replaceFirst("[.,]0 ", " ");
  }
}
