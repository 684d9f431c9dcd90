package io.millrace.transport;

import io.millrace.carrier.ucx.Ucx;
import io.millrace.config.Settings;
import io.millrace.loop.CallerRunsLoop;
import io.millrace.loop.Clock;
import io.millrace.loop.Loop;
import io.millrace.loop.LoopThread;
import io.millrace.memory.Arena;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;

/**
 * The threads and memory that a {@link Node} runs on, real or simulated.
 *
 * @param stop ends the loops, and frees what they have used
 */
record Platform(
    Arena arena,
    Loop servingLoop,
    Loop fetchingLoop,
    Executor lookups,
    Executor reads,
    Runnable stop) {
  private static final Duration STOP_LIMIT = Duration.ofSeconds(10);
  private static final int LOOKUP_THREADS = 2;

  /** A UCX worker belongs to one thread, so each loop has its own. */
  static Platform withUcx(Settings settings, Arena arena, Ucx.Workers workers) {
    LoopThread serving = new LoopThread("millrace-serve", workers.serving(), Clock.SYSTEM);
    LoopThread fetching = new LoopThread("millrace-fetch", workers.fetching(), Clock.SYSTEM);
    Runnable stop =
        () -> {
          boolean stopped = fetching.stop(STOP_LIMIT);
          if (serving.stop(STOP_LIMIT) && stopped) {
            workers.free().run();
          }
        };
    return start(settings, arena, serving, fetching, stop);
  }

  /** Netty has threads of its own, so the loops need none. */
  static Platform withoutUcx(Settings settings) throws IOException {
    Arena arena =
        new Arena(
            allocate(settings.get(Settings.MEMORY) / 3),
            settings.get(Settings.WINDOW_SIZE).intValue());
    ScheduledExecutorService timers =
        new ScheduledThreadPoolExecutor(
            1, daemons("millrace-timer"), new ThreadPoolExecutor.DiscardPolicy());
    return start(
        settings,
        arena,
        new CallerRunsLoop(timers),
        new CallerRunsLoop(timers),
        timers::shutdownNow);
  }

  static ByteBuffer allocate(long bytes) throws IOException {
    try {
      return ByteBuffer.allocateDirect((int) bytes);
    } catch (OutOfMemoryError e) {
      throw new IOException(
          "There is no room for Millrace's buffers (%s). Raise -XX:MaxDirectMemorySize, or lower %s."
              .formatted(e.getMessage(), Settings.MEMORY.key()),
          e);
    }
  }

  private static Platform start(
      Settings settings, Arena arena, Loop serving, Loop fetching, Runnable stopLoops) {
    ExecutorService lookups =
        Executors.newFixedThreadPool(LOOKUP_THREADS, daemons("millrace-lookup"));
    ExecutorService reads =
        Executors.newFixedThreadPool(
            settings.get(Settings.IO_THREADS).intValue(), daemons("millrace-read"));
    Runnable stop =
        () -> {
          stopLoops.run();
          // Not shutdownNow: an interrupt closes the file that a thread is reading, for everyone.
          lookups.shutdown();
          reads.shutdown();
        };
    return new Platform(arena, serving, fetching, lookups, reads, stop);
  }

  private static ThreadFactory daemons(String name) {
    return task -> {
      Thread thread = new Thread(task, name);
      thread.setDaemon(true);
      return thread;
    };
  }
}
