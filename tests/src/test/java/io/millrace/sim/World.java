package io.millrace.sim;

import io.millrace.loop.Clock;
import java.time.Duration;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;

/** Simulated time, and the events that are due in it. */
public final class World implements Clock {
  private record Event(long at, long order, Runnable task) {}

  private final Random random;
  private final Queue<Event> events =
      new PriorityQueue<>(Comparator.comparingLong(Event::at).thenComparingLong(Event::order));
  private long now;
  private long order;

  World(long seed) {
    // Neighbouring seeds would give Random alike first values.
    random = new Random(new SplittableRandom(seed).nextLong());
  }

  @Override
  public long nanoTime() {
    return now;
  }

  public Duration elapsed() {
    return Duration.ofNanos(now);
  }

  public Random random() {
    return random;
  }

  public boolean chance(double probability) {
    return probability > 0 && random.nextDouble() < probability;
  }

  public Duration upTo(Duration limit) {
    return Duration.ofNanos(random.nextLong(limit.toNanos() + 1));
  }

  public void after(Duration delay, Runnable task) {
    events.add(new Event(now + delay.toNanos(), order++, task));
  }

  /** Drops all that is still due. */
  public void end() {
    events.clear();
  }

  public void run(Duration time) {
    runUntil(() -> false, time);
  }

  /** Runs until the condition holds, and says whether it did so within the limit. */
  public boolean runUntil(BooleanSupplier condition, Duration limit) {
    long end = now + limit.toNanos();
    int atThisInstant = 0;
    while (!condition.getAsBoolean()) {
      if (events.isEmpty() || events.element().at() > end) {
        now = end;
        return false;
      }
      Event next = events.remove();
      atThisInstant = next.at() == now ? atThisInstant + 1 : 0;
      if (atThisInstant > 1_000_000) {
        throw new AssertionError("Something spins.");
      }
      now = next.at();
      next.task().run();
    }
    return true;
  }
}
