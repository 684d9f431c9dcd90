package io.millrace.membership;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.config.Settings;
import io.millrace.sim.Cluster;
import io.millrace.sim.SimProcess;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.openjdk.jol.info.GraphLayout;

/** Simulated executors that join, beat for ten seconds, and each look up every other. */
class DirectoryScaleTest {

  private record Cost(int messages, long bytes) {}

  @Test
  void theDriversMessagesAndMemoryGrowLinearlyUpToTwoThousandExecutors() {
    Cost small = simulate(500);
    Cost large = simulate(2000);
    System.out.printf("The driver with 500 executors: %s; with 2000: %s%n", small, large);

    assertThat(large.messages() / (double) small.messages()).isBetween(3.8, 4.2);
    assertThat(large.bytes() / (double) small.bytes()).isBetween(3.5, 4.5);
  }

  @Test
  void aReadersCopyStopsGrowingAsPeersComeAndGo() {
    assertThat(copyAfter(90_000)).isLessThan(copyAfter(30_000) * 3 / 2);
  }

  /** The bytes of a reader's copy and the registry, after so many peers have left. */
  private static long copyAfter(int departures) {
    Cluster cluster = new Cluster(departures);
    DirectoryCache cache = new DirectoryCache(cluster.driver.registry(), cluster.newProcess());
    cache.await("never", listing -> {});
    for (int i = 0; i < departures; i++) {
      cluster.driver.registry().remove("peer-" + i);
      cluster.world.run(Duration.ofMillis(1));
    }
    cluster.world.end();
    return GraphLayout.parseInstance(cache).totalSize();
  }

  private static Cost simulate(int executors) {
    Cluster cluster = new Cluster(executors);
    SimProcess process = cluster.newProcess();
    List<String> names = IntStream.range(0, executors).mapToObj(String::valueOf).toList();
    for (String name : names) {
      Descriptor descriptor = RegistryTest.descriptor(name, 1);
      cluster.driver.publish(descriptor).join();
      Heartbeat heartbeat = new Heartbeat(cluster.driver, descriptor);
      heartbeat.enter(Phase.READY);
      process.repeat(Heartbeat.interval(Settings.defaults()), heartbeat::beat);
    }
    AtomicLong found = new AtomicLong();
    for (int reader = 0; reader < executors; reader++) {
      process.schedule(
          Duration.ofSeconds(1).plus(cluster.world.upTo(Duration.ofSeconds(8))),
          () -> {
            DirectoryCache cache = new DirectoryCache(cluster.driver, process);
            names.forEach(
                name ->
                    cache.await(
                        name,
                        listing -> found.addAndGet(listing instanceof Listing.Ready ? 1 : 0)));
          });
    }
    cluster.world.run(Duration.ofSeconds(10));

    assertThat(found).hasValue((long) executors * executors);
    // The registry reaches the simulated world through its clock, so that is emptied first.
    cluster.world.end();
    long bytes = GraphLayout.parseInstance(cluster.driver.registry()).totalSize();
    return new Cost(cluster.driver.messages(), bytes);
  }
}
