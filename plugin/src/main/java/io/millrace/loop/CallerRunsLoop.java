package io.millrace.loop;

import io.millrace.log.Loggers;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;

/**
 * A loop whose tasks run on the thread that brings them, unless another thread is running some:
 * then that one takes them too. So tasks still run one at a time and in order, no caller waits for
 * another, and nothing is handed to a thread that must first wake up. Only timers have a thread.
 */
public final class CallerRunsLoop implements Loop {
  private static final Logger LOG = Loggers.of(CallerRunsLoop.class);

  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean running = new AtomicBoolean();
  private final ScheduledExecutorService timers;

  /** {@code timers} must discard what it is given after its end. */
  public CallerRunsLoop(ScheduledExecutorService timers) {
    this.timers = timers;
  }

  @Override
  public long nanoTime() {
    return Clock.SYSTEM.nanoTime();
  }

  @Override
  public void execute(Runnable task) {
    tasks.add(task);
    // It looks again after it has let go, since a task may have come just before.
    while (!tasks.isEmpty() && running.compareAndSet(false, true)) {
      try {
        for (Runnable next = tasks.poll(); next != null; next = tasks.poll()) {
          next.run();
        }
      } catch (Throwable e) {
        LOG.error("Unexpected exception in a loop; it goes on.", e);
      } finally {
        running.set(false);
      }
    }
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Nothing cancels a timer.
  public void schedule(Duration delay, Runnable task) {
    timers.schedule(() -> execute(task), delay.toNanos(), TimeUnit.NANOSECONDS);
  }
}
