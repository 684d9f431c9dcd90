package io.millrace.bench.scale;

import io.millrace.carrier.Patience;
import io.millrace.fetch.Outcome;
import io.millrace.transport.Transport;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** How long a reader with another way to its blocks waits for a peer that has just frozen. */
final class FrozenPeer {
  private static final int TRIALS = 5;

  private FrozenPeer() {}

  static void measure(Driver driver) throws IOException, InterruptedException {
    List<Long> waits = new ArrayList<>();
    try (Driver.Line line = Driver.Line.to(driver.port());
        Transport reader =
            RealPeers.builder("reader", line, "64m")
                .patience(new Patience(Duration.ofMinutes(2), /* waitsForSuspect= */ false))
                .start()) {
      for (int peer = 0; peer < TRIALS; peer++) {
        try (Child child = new Child(List.of(), RealPeers.NAME, driver.port(), peer, 1)) {
          child.awaitReady();
          RealPeers.timeRead(reader, peer);
          Thread.sleep(1000L * peer / TRIALS); // Each at another point between two heartbeats.
          child.freeze();
          long start = System.nanoTime();
          if (!(RealPeers.read(reader, peer) instanceof Outcome.Failed)) {
            throw new IOException("The fetch from a frozen peer did not fail.");
          }
          waits.add(System.nanoTime() - start);
        }
      }
    }
    Figures.print(
        "frozen: its blocks are left to Spark's fetcher after %.1f s (%.1f to %.1f)",
        Figures.millis(waits, 50) / 1e3,
        Figures.millis(waits, 0) / 1e3,
        Figures.millis(waits, 100) / 1e3);
  }
}
