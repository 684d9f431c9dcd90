package io.millrace.transport;

import io.millrace.config.Settings;
import io.millrace.fabric.Dialer;
import io.millrace.fabric.ucx.UcxContext;
import io.millrace.fabric.ucx.UcxFabric;
import io.millrace.fabric.ucx.UcxLibrary;
import io.millrace.fabric.ucx.UcxPort;
import io.millrace.loop.Clock;
import io.millrace.loop.LoopThread;
import io.millrace.memory.Arena;
import io.millrace.wire.Limits;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Real threads on real UCX. */
record UcxPlatform(
    UcxContext context,
    Arena arena,
    LoopThread servingLoop,
    UcxPort port,
    LoopThread fetchingLoop,
    Dialer dialer,
    ExecutorService lookups,
    ExecutorService reads)
    implements Platform {
  private static final Duration STOP_LIMIT = Duration.ofSeconds(10);
  private static final int LOOKUP_THREADS = 2;

  static UcxPlatform open(Settings settings, InetAddress host) throws IOException {
    // First, so that a host without UCX allocates nothing.
    UcxLibrary.load(settings.get(Settings.HOME));
    Arena arena = allocate(settings);
    UcxContext context = new UcxContext(settings, host, arena);
    Deque<Runnable> undo = new ArrayDeque<>(List.<Runnable>of(context::close));
    try {
      UcxFabric serving = new UcxFabric(context);
      undo.push(serving::close);
      UcxFabric fetching = new UcxFabric(context);
      undo.push(fetching::close);
      // The port's worker is not in use yet, so it may move to its loop's thread.
      UcxPort port = serving.openPort();
      undo.clear();
      return new UcxPlatform(
          context,
          arena,
          new LoopThread("millrace-serve", serving, Clock.SYSTEM),
          port,
          new LoopThread("millrace-fetch", fetching, Clock.SYSTEM),
          fetching,
          threads("millrace-lookup", LOOKUP_THREADS),
          threads("millrace-read", settings.get(Settings.IO_THREADS).intValue()));
    } finally {
      undo.forEach(Runnable::run);
    }
  }

  void close() {
    boolean stopped = fetchingLoop.stop(STOP_LIMIT);
    // A loop that still runs may still use the context.
    if (servingLoop.stop(STOP_LIMIT) && stopped) {
      context.close();
    }
    // Not shutdownNow: an interrupt closes the file that a thread is reading, for everyone.
    lookups.shutdown();
    reads.shutdown();
  }

  private static Arena allocate(Settings settings) throws IOException {
    try {
      return new Arena(
          ByteBuffer.allocateDirect(settings.get(Settings.MEMORY).intValue()),
          settings.get(Settings.WINDOW_SIZE).intValue(),
          Limits.CONTROL_BYTES);
    } catch (OutOfMemoryError e) {
      throw new IOException(
          "There is no room for Millrace's buffers (%s). Raise -XX:MaxDirectMemorySize, or lower %s."
              .formatted(e.getMessage(), Settings.MEMORY.key()),
          e);
    }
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
