package io.millrace.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.metrics.Counter;
import io.millrace.testing.LogWatcher;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Seeded runs with delay, loss, duplication, freezes, restarts and cancellation. */
class SimulationTest {
  private static final long FIRST = Long.getLong("millrace.sim.first", 0);
  private static final int SEEDS = Integer.getInteger("millrace.sim.seeds", 1000);

  @Test
  @Timeout(value = 2, unit = TimeUnit.HOURS)
  void everyFetchHasOneOutcomeTheRightBytesAndReturnsItsWindows() {
    Map<String, Integer> outcomes = new TreeMap<>();
    for (long seed = FIRST; seed < FIRST + SEEDS; seed++) {
      try {
        RandomRun run = new RandomRun(seed);
        for (Reading reading : run.run()) {
          String unfailed = reading.isDone() ? "DONE" : "UNREAD";
          outcomes.merge(
              reading.failure().map(f -> f.cause().name()).orElse(unfailed), 1, Integer::sum);
        }
        for (Counter counter :
            List.of(
                Counter.CARRIER_CHANGES,
                Counter.CONNECTIONS_OPENED,
                Counter.NETTY_CARRIER_CONNECTIONS_FAILED)) {
          if (run.count(counter) > 0) {
            outcomes.merge(counter.name(), 1, Integer::sum);
          }
        }
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError(
            "Repeat with -Dmillrace.sim.first=%d -Dmillrace.sim.seeds=1: %s"
                .formatted(seed, e.getMessage()),
            e);
      }
      LogWatcher.clear();
    }
    System.out.printf(
        "%d seeds from %d; fetches by outcome, and runs by counter: %s%n", SEEDS, FIRST, outcomes);
    if (SEEDS >= 1000) {
      assertThat(outcomes)
          .as("the faults really strike")
          .containsKeys(
              "DONE",
              "CARRIER_CHANGES",
              "CONNECTIONS_OPENED",
              "NETTY_CARRIER_CONNECTIONS_FAILED",
              "CANCELLED",
              "BLOCK_MISSING",
              "CONNECTION_LOST",
              "TIMED_OUT",
              "PEER_DEAD",
              "PEER_DEPARTED",
              "PEER_NOT_READY");
    }
  }

  @Test
  void aSeedAlwaysGivesTheSameRun() {
    for (long seed = 0; seed < 20; seed++) {
      assertThat(new RandomRun(seed).run().toString())
          .as("seed %d", seed)
          .isEqualTo(new RandomRun(seed).run().toString());
    }
  }
}
