package io.millrace.loop;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.testing.LogWatcher;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class CallerRunsLoopTest {
  private final ScheduledExecutorService timers = Executors.newSingleThreadScheduledExecutor();
  private final Loop loop = new CallerRunsLoop(timers);
  private int unguardedCount;

  @AfterEach
  void stop() {
    timers.shutdownNow();
  }

  @Test
  void runsATaskOnItsCallerAndANestedOneAfterIt() {
    List<Object> seen = new ArrayList<>();

    loop.execute(
        () -> {
          loop.execute(() -> seen.add("nested"));
          seen.add(Thread.currentThread());
        });

    assertThat(seen).containsExactly(Thread.currentThread(), "nested");
  }

  @Test
  void runsTheTasksOfManyThreadsOneAtATimeAndLosesNone() throws InterruptedException {
    Runnable caller =
        () -> IntStream.range(0, 200_000).forEach(i -> loop.execute(() -> unguardedCount++));
    List<Thread> threads = Stream.generate(() -> new Thread(caller)).limit(4).toList();

    threads.forEach(Thread::start);
    for (Thread thread : threads) {
      thread.join();
    }

    assertThat(unguardedCount).isEqualTo(800_000);
  }

  @Test
  void goesOnAfterATaskHasThrown() {
    loop.execute(
        () -> {
          loop.execute(() -> unguardedCount++);
          throw new StackOverflowError("planted");
        });

    assertThat(unguardedCount).isOne();
    assertThat(LogWatcher.take("ERROR")).hasSize(1);
  }
}
