package io.millrace.loop;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** Those who wait for a shared resource, woken in the order that they came. Loop-confined. */
public final class Waiters {
  private final Set<Runnable> queue = new LinkedHashSet<>();
  private final BooleanSupplier worthWaking;
  private boolean waking;

  /** A waiter must queue itself only while {@code worthWaking} is false. */
  public Waiters(BooleanSupplier worthWaking) {
    this.worthWaking = worthWaking;
  }

  /** Queues a waiter, unless it is queued already. */
  public void add(Runnable waiter) {
    queue.add(waiter);
  }

  public int size() {
    return queue.size();
  }

  /** Runs waiters for as long as it is worth it. */
  public void wake() {
    // A waiter may free the resource again, and the call under way will see that.
    if (waking) {
      return;
    }
    waking = true;
    try {
      while (!queue.isEmpty() && worthWaking.getAsBoolean()) {
        Runnable first = queue.iterator().next();
        queue.remove(first);
        first.run();
      }
    } finally {
      waking = false;
    }
  }
}
