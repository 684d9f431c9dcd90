package io.millrace.transport;

import io.millrace.config.Settings;
import io.millrace.fabric.Ucx;
import io.millrace.loop.Loop;
import io.millrace.memory.Arena;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.function.Consumer;

/** A platform whose loops run real UCX. */
record UcxPlatform(RealPlatform platform, Ucx.Workers workers) {
  static UcxPlatform open(Settings settings, InetAddress host) throws IOException {
    // First, so that a host without UCX allocates nothing.
    Ucx.get().load(settings.get(Settings.HOME));
    Arena arena =
        RealPlatform.allocate(
            settings,
            (bytes, window, control) ->
                new Arena(ByteBuffer.allocateDirect(bytes), window, control));
    Ucx.Workers workers = Ucx.get().open(settings, host, arena);
    return new UcxPlatform(
        RealPlatform.start(settings, arena, workers.serving(), workers.fetching(), workers.free()),
        workers);
  }

  /** Tells the listener if the port stops taking connections. */
  void watchPort(Consumer<String> listener) {
    Loop loop = platform.servingLoop();
    Runnable look =
        () -> {
          if (workers.accepts().getAsBoolean()) {
            watchPort(listener);
          } else {
            listener.accept(
                "UCX has stopped listening, as it does when a connection comes while no file can"
                    + " be opened. Raise the limit on open files (ulimit -n).");
          }
        };
    loop.execute(() -> loop.schedule(Duration.ofSeconds(1), look));
  }
}
