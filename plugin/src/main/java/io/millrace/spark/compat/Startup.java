package io.millrace.spark.compat;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.apache.spark.SparkEnv;
import org.apache.spark.executor.CoarseGrainedExecutorBackend;
import org.apache.spark.executor.ExecutorBackend;
import org.apache.spark.shuffle.sort.SortShuffleManager;
import scala.Option;

/** Spark does not tell a shuffle manager when the rest of Spark is up, so a thread looks. */
public final class Startup {
  private static final Duration PATIENCE = Duration.ofMinutes(30);
  private static final Duration SHORTEST_PAUSE = Duration.ofMillis(10);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(1);

  private volatile boolean stopped;

  public void inBackground(Runnable work) {
    Thread thread = new Thread(work, "millrace-start");
    thread.setDaemon(true);
    thread.start();
  }

  /** The environment that the manager belongs to, once it is complete; empty if it never is. */
  public Optional<SparkEnv> awaitEnv(SortShuffleManager manager) {
    return await(
        () ->
            Optional.ofNullable(SparkEnv.get())
                .filter(env -> manager.equals(env.shuffleManager()) && hasItsArchives(env)));
  }

  /** UCX may come with {@code --archives}, which an executor unpacks while it is being built. */
  private static boolean hasItsArchives(SparkEnv env) {
    if (env.executorId().equals("driver")) {
      return true;
    }
    Option<ExecutorBackend> backend = env.executorBackend();
    return backend.isDefined()
        && !(backend.get() instanceof CoarseGrainedExecutorBackend ours && ours.executor() == null);
  }

  /** Looks until it finds, ever less often. Empty after {@link #stop}, or if it never does. */
  public <T> Optional<T> await(Supplier<Optional<T>> look) {
    long start = System.nanoTime();
    for (long waited = 0;
        !stopped && waited < PATIENCE.toNanos();
        waited = System.nanoTime() - start) {
      Optional<T> found = look.get();
      if (found.isPresent()) {
        return found;
      }
      long pause = Math.min(SHORTEST_PAUSE.toNanos() + waited / 20, LONGEST_PAUSE.toNanos());
      LockSupport.parkNanos(pause);
    }
    return Optional.empty();
  }

  public void stop() {
    stopped = true;
  }

  public boolean isStopped() {
    return stopped;
  }
}
