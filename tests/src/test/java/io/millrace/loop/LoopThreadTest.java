package io.millrace.loop;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.testing.Await;
import io.millrace.testing.LogWatcher;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LoopThreadTest {

  /** Sleeps as a real poller does, and counts its turns. */
  private static final class QuietPoller implements Poller {
    final Semaphore wakes = new Semaphore(0);
    final AtomicInteger failures = new AtomicInteger();
    volatile boolean closed;

    @Override
    public boolean progress() {
      if (failures.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
        throw new IllegalStateException("planted");
      }
      return false;
    }

    @Override
    public void await(long nanos) {
      try {
        wakes.tryAcquire(nanos, TimeUnit.NANOSECONDS);
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
    }

    @Override
    public void wake() {
      wakes.release();
    }

    @Override
    public void close() {
      closed = true;
    }
  }

  private final QuietPoller poller = new QuietPoller();
  private final LoopThread loop = new LoopThread("test-loop", poller, Clock.SYSTEM);

  @AfterEach
  void stop() {
    assertThat(loop.stop(Duration.ofMinutes(1))).isTrue();
    assertThat(poller.closed).isTrue();
  }

  @Test
  void outlivesWhatATaskOrThePollerThrows() {
    poller.failures.set(1);
    loop.execute(
        () -> {
          throw new OutOfMemoryError("planted");
        });

    assertThat(loop.call(() -> "alive").join()).isEqualTo("alive");
    List<String> errors = new ArrayList<>();
    Await.until(
        "both are logged", () -> errors.addAll(LogWatcher.take("ERROR")) && errors.size() == 2);
  }

  @Test
  void neverSleepsThroughATask() {
    for (int i = 0; i < 20_000; i++) {
      int expected = i;
      assertThat(loop.call(() -> expected).join()).isEqualTo(i);
    }
  }

  @Test
  void runsTimersInTheOrderThatTheyAreDue() {
    List<Integer> order = new CopyOnWriteArrayList<>();
    loop.execute(
        () ->
            List.of(600, 1, 300)
                .forEach(ms -> loop.schedule(Duration.ofMillis(ms), () -> order.add(ms))));

    Await.until("all have run", () -> order.size() == 3);
    assertThat(order).containsExactly(1, 300, 600);
  }
}
