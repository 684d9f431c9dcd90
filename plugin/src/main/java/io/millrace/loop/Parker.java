package io.millrace.loop;

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** The poller of a loop that has no network work of its own. */
public final class Parker implements Poller {
  private final Semaphore wakes = new Semaphore(0);

  @Override
  public boolean progress() {
    return false;
  }

  @Override
  public void await(long nanos) {
    try {
      if (wakes.tryAcquire(nanos, TimeUnit.NANOSECONDS)) {
        wakes.drainPermits();
      }
    } catch (InterruptedException e) {
      // Only stop() ends a loop, so this is one more wake-up.
    }
  }

  @Override
  public void wake() {
    wakes.release();
  }

  @Override
  public void close() {}
}
