package io.millrace.loop;

import io.millrace.log.Loggers;
import java.time.Duration;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;

/** A loop on a thread of its own. It sleeps when idle, and outlives whatever a task throws. */
public final class LoopThread implements Loop {
  private static final Logger LOG = Loggers.of(LoopThread.class);

  /** So that a flood of tasks cannot keep the network waiting. */
  private static final int TASKS_PER_TURN = 64;

  private record Timer(long due, Runnable task) {}

  private final Poller poller;
  private final Clock clock;
  private final Thread thread;
  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private final Queue<Timer> timers = new PriorityQueue<>((a, b) -> Long.signum(a.due - b.due));
  private final AtomicBoolean sleeping = new AtomicBoolean();
  private final CompletableFuture<Boolean> closed = new CompletableFuture<>();
  private volatile boolean stopped;

  public LoopThread(String name, Poller poller, Clock clock) {
    this.poller = poller;
    this.clock = clock;
    thread = new Thread(this::run, name);
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public long nanoTime() {
    return clock.nanoTime();
  }

  /** A task that comes after {@link #stop} is dropped. */
  @Override
  public void execute(Runnable task) {
    if (stopped) {
      return;
    }
    tasks.add(task);
    if (sleeping.compareAndSet(true, false)) {
      poller.wake();
    }
  }

  @Override
  public void schedule(Duration delay, Runnable task) {
    timers.add(new Timer(nanoTime() + delay.toNanos(), task));
  }

  /** Runs the tasks that are queued, closes the poller, and says whether that ended in time. */
  public boolean stop(Duration patience) {
    execute(() -> stopped = true);
    // Unlike Thread.join, this also works for a caller that has been interrupted.
    return closed.completeOnTimeout(false, patience.toMillis(), TimeUnit.MILLISECONDS).join();
  }

  private void run() {
    while (!stopped) {
      try {
        boolean ranTasks = runTasks();
        boolean progressed = poller.progress();
        long idleNanos = runTimers();
        if (!ranTasks && !progressed && idleNanos > 0 && !Spin.until(this::findsWork)) {
          sleep(idleNanos);
        }
      } catch (Throwable e) {
        LOG.error("Unexpected exception in {}; the thread goes on.", thread.getName(), e);
      }
    }
    poller.close();
    closed.complete(true);
  }

  private boolean findsWork() {
    return !tasks.isEmpty() || poller.progress();
  }

  private boolean runTasks() {
    for (int ran = 0; ran < TASKS_PER_TURN; ran++) {
      Runnable task = tasks.poll();
      if (task == null) {
        return ran > 0;
      }
      task.run();
    }
    return true;
  }

  /** Runs one timer that is due, and returns 0; or else the time until the next one. */
  private long runTimers() {
    Timer next = timers.peek();
    long left = next == null ? Long.MAX_VALUE : next.due - nanoTime();
    if (left > 0) {
      return left;
    }
    timers.remove().task.run();
    return 0;
  }

  private void sleep(long nanos) {
    sleeping.set(true);
    // A task queued before the flag was set woke nobody.
    if (tasks.isEmpty()) {
      poller.await(nanos);
    }
    sleeping.set(false);
  }
}
