package io.millrace.loop;

import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * A short wait before a thread goes to sleep. A rendezvous passes between threads eight times, and
 * waking each from sleep would be half of a small fetch's time.
 *
 * <p>It uses only processor time that nobody wants. It yields at every turn, and if some other
 * thread then runs for long, the whole process stops spinning for a hundred times as long.
 */
public final class Spin {
  private static final long LIMIT = TimeUnit.MICROSECONDS.toNanos(60);
  private static final long CONTENDED = TimeUnit.MICROSECONDS.toNanos(150);
  private static final long LONGEST_PAUSE = TimeUnit.SECONDS.toNanos(2);

  private static volatile long resumeAt = System.nanoTime();

  private Spin() {}

  /** Returns true as soon as the condition does, or false when it is time to sleep. */
  @SuppressWarnings("ThreadPriorityCheck") // Yielding is the point; nothing depends on it.
  public static boolean until(BooleanSupplier condition) {
    long start = System.nanoTime();
    long now = start;
    while (now - start < LIMIT && now - resumeAt >= 0) {
      if (condition.getAsBoolean()) {
        return true;
      }
      long before = now;
      Thread.yield();
      now = System.nanoTime();
      if (now - before > CONTENDED) {
        resumeAt = now + Math.min(100 * (now - before), LONGEST_PAUSE);
      }
    }
    return false;
  }
}
