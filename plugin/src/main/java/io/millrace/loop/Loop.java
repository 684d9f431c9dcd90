package io.millrace.loop;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs tasks one at a time. {@link #execute} is for any thread, {@link #schedule} for the loop. */
public interface Loop extends Executor, Clock {

  void schedule(Duration delay, Runnable task);

  /** Runs a task after each interval, for as long as the loop lives. */
  default void repeat(Duration interval, Runnable task) {
    schedule(
        interval,
        () -> {
          repeat(interval, task);
          task.run();
        });
  }

  /** Computes a value on the loop, for another thread. */
  default <T> CompletableFuture<T> call(Supplier<T> task) {
    return CompletableFuture.supplyAsync(task, this);
  }

  /** Hands a future's value to the loop, or null if the future failed. */
  @SuppressWarnings("FutureReturnValueIgnored") // The loop reports what the action throws.
  default <T> void whenDone(CompletableFuture<T> future, Consumer<@Nullable T> action) {
    future.whenComplete((value, failure) -> execute(() -> action.accept(value)));
  }
}
