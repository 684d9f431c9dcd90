package io.millrace.transport;

import io.millrace.config.Settings;
import io.millrace.loop.Clock;
import io.millrace.loop.LoopThread;
import io.millrace.loop.Parker;
import io.millrace.loop.Poller;
import io.millrace.memory.Arena;
import io.millrace.wire.Limits;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Real threads and memory.
 *
 * @param free what may be freed only once both loops have stopped
 */
record RealPlatform(
    Arena arena,
    LoopThread servingLoop,
    LoopThread fetchingLoop,
    ExecutorService lookups,
    ExecutorService reads,
    Runnable free)
    implements Platform {
  private static final Duration STOP_LIMIT = Duration.ofSeconds(10);
  private static final int LOOKUP_THREADS = 2;

  /** Lays out an arena of some bytes. */
  interface Layout {
    Arena of(int bytes, int windowSize, int controlSize);
  }

  static RealPlatform withoutUcx(Settings settings) throws IOException {
    return start(
        settings, allocate(settings, Arena::forServing), new Parker(), new Parker(), () -> {});
  }

  static RealPlatform start(
      Settings settings, Arena arena, Poller serving, Poller fetching, Runnable free) {
    return new RealPlatform(
        arena,
        new LoopThread("millrace-serve", serving, Clock.SYSTEM),
        new LoopThread("millrace-fetch", fetching, Clock.SYSTEM),
        threads("millrace-lookup", LOOKUP_THREADS),
        threads("millrace-read", settings.get(Settings.IO_THREADS).intValue()),
        free);
  }

  static Arena allocate(Settings settings, Layout layout) throws IOException {
    try {
      return layout.of(
          settings.get(Settings.MEMORY).intValue(),
          settings.get(Settings.WINDOW_SIZE).intValue(),
          Limits.CONTROL_BYTES);
    } catch (OutOfMemoryError e) {
      throw new IOException(
          "There is no room for Millrace's buffers (%s). Raise -XX:MaxDirectMemorySize, or lower %s."
              .formatted(e.getMessage(), Settings.MEMORY.key()),
          e);
    }
  }

  void close() {
    boolean stopped = fetchingLoop.stop(STOP_LIMIT);
    if (servingLoop.stop(STOP_LIMIT) && stopped) {
      free.run();
    }
    // Not shutdownNow: an interrupt closes the file that a thread is reading, for everyone.
    lookups.shutdown();
    reads.shutdown();
  }

  private static ExecutorService threads(String name, int count) {
    return Executors.newFixedThreadPool(
        count,
        task -> {
          Thread thread = new Thread(task, name);
          thread.setDaemon(true);
          return thread;
        });
  }
}
