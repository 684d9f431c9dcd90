package io.millrace.serve;

import static io.millrace.serve.Crew.BATCH;
import static io.millrace.serve.Crew.WORTH_A_HELPER;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.testing.Await;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class CrewTest {
  private static final Executor NEW_THREAD = task -> new Thread(task).start();

  private final List<Runnable> called = new ArrayList<>();
  private final List<Integer> ran = new ArrayList<>();
  private long now;

  @Test
  void quickWorkCallsNobody() {
    crew(called::add, WORTH_A_HELPER / 10).share(10 * BATCH, ran::add);

    assertThat(called).isEmpty();
    assertThat(ran).isEqualTo(upTo(10 * BATCH));
  }

  @Test
  void theMoreIsLeftTheMoreHelpersAreCalledUpToTheLimit() {
    crew(called::add, WORTH_A_HELPER / 5).share(10 * BATCH, item -> {});
    assertThat(called).hasSize(1);

    called.clear();
    crew(called::add, WORTH_A_HELPER).share(100 * BATCH, item -> {});
    assertThat(called).hasSize(3);
  }

  @Test
  void theLastBatchIsNotWorthAHelper() {
    crew(called::add, 100 * WORTH_A_HELPER).share(2 * BATCH, item -> {});

    assertThat(called).isEmpty();
  }

  @Test
  void callsDoNotPileUpWhileNoThreadIsFree() {
    Crew crew = crew(called::add, WORTH_A_HELPER);
    crew.share(100 * BATCH, item -> {});
    crew.share(100 * BATCH, item -> {});
    assertThat(called).hasSize(3);

    called.forEach(Runnable::run);
    crew.share(100 * BATCH, item -> {});
    assertThat(called).hasSize(6);
  }

  @Test
  void aHelperThatComesLateIsNotWaitedForAndDoesNothing() {
    assertThat(crew(called::add, WORTH_A_HELPER).share(10 * BATCH + 1, ran::add)).isNull();
    called.forEach(Runnable::run);

    assertThat(called).isNotEmpty();
    assertThat(ran).isEqualTo(upTo(10 * BATCH + 1));
  }

  @Test
  void theWorkIsDoneThoughNoHelperCanBeHad() {
    for (Executor broken :
        List.<Executor>of(
            task -> {
              throw new RejectedExecutionException();
            },
            task -> {
              throw new OutOfMemoryError("unable to create native thread");
            })) {
      ran.clear();

      assertThat(crew(broken, WORTH_A_HELPER).share(10 * BATCH, ran::add)).isNull();
      assertThat(ran).isEqualTo(upTo(10 * BATCH));
    }
  }

  @Test
  void nothingIsBegunAfterAFault() {
    IOException cause = new IOException();

    Crew.Fault fault =
        crew(called::add, 0)
            .share(
                10 * BATCH,
                item -> {
                  if (item == BATCH + 1) {
                    throw cause;
                  }
                  ran.add(item);
                });

    assertThat(fault).isEqualTo(new Crew.Fault(BATCH + 1, cause));
    assertThat(ran).isEqualTo(upTo(BATCH + 1));
  }

  /** The helper is held in the second batch, while the owner meets a fault in the third. */
  @Test
  void aHelpersStepIsAwaitedAfterAFaultAndTheEarlierFaultIsReported() throws Exception {
    CompletableFuture<Boolean> held = new CompletableFuture<>();
    CompletableFuture<Boolean> letGo = new CompletableFuture<>();
    Error helpers = new OutOfMemoryError();
    Crew.Step step =
        item -> {
          if (item == BATCH) {
            held.complete(true);
            letGo.join();
            throw helpers;
          } else if (item == 2 * BATCH) {
            throw new IOException("the owner's");
          }
        };
    Executor startsAtOnce =
        task -> {
          NEW_THREAD.execute(task);
          held.join();
        };
    FutureTask<Crew.Fault> shared =
        new FutureTask<>(() -> crew(startsAtOnce, WORTH_A_HELPER).share(4 * BATCH, step));
    Thread owner = new Thread(shared);
    owner.start();

    Await.until("the owner waits or ends", () -> !owner.isAlive() || waitsForItsHelpers(owner));
    assertThat(shared.isDone()).isFalse();
    letGo.complete(true);

    assertThat(shared.get(10, SECONDS)).isEqualTo(new Crew.Fault(BATCH, helpers));
  }

  @Test
  void realThreadsRunEachItemOnce() {
    Crew crew = crew(NEW_THREAD, WORTH_A_HELPER);
    for (int items = 0; items < 3000; items += 37) {
      AtomicIntegerArray runs = new AtomicIntegerArray(items);

      assertThat(crew.share(items, runs::incrementAndGet)).isNull();
      assertThat(IntStream.range(0, items).filter(item -> runs.get(item) != 1)).isEmpty();
    }
  }

  private Crew crew(Executor threads, long nanosForABatch) {
    return new Crew(threads, 3, () -> now += nanosForABatch);
  }

  private static boolean waitsForItsHelpers(Thread owner) {
    Object blocker = LockSupport.getBlocker(owner);
    return blocker != null && blocker.getClass().getEnclosingClass() == Crew.class;
  }

  private static List<Integer> upTo(int end) {
    return IntStream.range(0, end).boxed().toList();
  }
}
