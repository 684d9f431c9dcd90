package io.millrace.serve;

import io.millrace.loop.Clock;
import io.millrace.loop.Spin;
import java.io.IOException;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Shares the blocks of a slow request among idle threads. Nothing overlaps with a fetch's first
 * request, and a disk that gets one read at a time is mostly idle.
 */
final class Crew {
  /** A thread takes this many items at a time. */
  static final int BATCH = 16;

  /** The work that must be left for each thread, for one more to be worth waking. */
  static final long WORTH_A_HELPER = TimeUnit.MICROSECONDS.toNanos(150);

  interface Step {
    void run(int item) throws IOException;
  }

  record Fault(int item, Throwable cause) {}

  private final Executor threads;

  /** One for each helper that may be called, so that calls cannot pile up behind a stuck disk. */
  private final Semaphore uncalled;

  private final Clock clock;

  Crew(Executor threads, int mostHelpers, Clock clock) {
    this.threads = threads;
    this.uncalled = new Semaphore(mostHelpers);
    this.clock = clock;
  }

  /**
   * Runs the step for each item, up to the first that fails. It waits for every step that has
   * begun, and never for a helper that has not.
   */
  @Nullable Fault share(int items, Step step) {
    Job job = new Job(items, step);
    // Made now: if memory ran out later, a helper could go on writing to a reused window.
    BooleanSupplier done = job::isDone;
    int helpers = 0;
    long before = clock.nanoTime();
    while (job.runBatch()) {
      long now = clock.nanoTime();
      // The next batch is this thread's anyway.
      long left = (now - before) * (job.untaken() - 1);
      if (left > WORTH_A_HELPER * (helpers + 1) && uncalled.tryAcquire()) {
        helpers++;
        call(job);
      }
      before = now;
    }
    while (!job.isDone() && !Spin.until(done)) {
      LockSupport.park(job);
    }
    return job.fault();
  }

  private void call(Job job) {
    try {
      threads.execute(
          () -> {
            job.help();
            uncalled.release();
          });
    } catch (RuntimeException | Error e) {
      // The transport is closing, or no thread can be started. The work needs no helper.
      uncalled.release();
    }
  }

  private static final class Job {
    private final Thread owner = Thread.currentThread();
    private final Step step;
    private final int batches;
    private final AtomicInteger taken = new AtomicInteger();
    private final AtomicInteger finished = new AtomicInteger();
    private volatile int end;
    private @Nullable Throwable causeOfEnd;

    Job(int items, Step step) {
      this.step = step;
      this.batches = (items + BATCH - 1) / BATCH;
      this.end = items;
    }

    int untaken() {
      return batches - taken.get();
    }

    boolean isDone() {
      return finished.get() == batches;
    }

    void help() {
      while (runBatch()) {
        if (isDone()) {
          LockSupport.unpark(owner);
        }
      }
    }

    /** Returns false if none was left. */
    boolean runBatch() {
      int batch = taken.getAndIncrement();
      if (batch >= batches) {
        return false;
      }
      for (int item = batch * BATCH; item < Math.min(end, (batch + 1) * BATCH); item++) {
        try {
          step.run(item);
        } catch (Throwable e) { // Uncaught in a helper, it would end the executor.
          endAt(item, e);
        }
      }
      finished.incrementAndGet();
      return true;
    }

    synchronized @Nullable Fault fault() {
      return causeOfEnd == null ? null : new Fault(end, causeOfEnd);
    }

    private synchronized void endAt(int item, Throwable cause) {
      if (item < end) {
        end = item;
        causeOfEnd = cause;
      }
    }
  }
}
