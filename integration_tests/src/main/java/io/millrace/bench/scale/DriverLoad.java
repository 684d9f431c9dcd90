package io.millrace.bench.scale;

import io.millrace.membership.Directory;
import io.millrace.membership.Health;
import io.millrace.membership.Listing;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Watches this process as the driver of {@link SimulatedExecutors}. */
final class DriverLoad {
  private static final Duration STEADY = Duration.ofSeconds(20);

  /** The optimising compiler would take a core from the driver, which other hosts do not. */
  private static final List<String> QUICK_JIT = List.of("-XX:TieredStopAtLevel=1");

  private final Driver driver;
  private final int executors;
  private final List<Long> waits = new CopyOnWriteArrayList<>();
  private final Set<String> suspects = ConcurrentHashMap.newKeySet();

  DriverLoad(Driver driver, int executors) {
    this.driver = driver;
    this.executors = executors;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // They run until the pool ends.
  void measure(Duration startWithin) throws IOException, InterruptedException {
    ScheduledExecutorService watchers = Executors.newScheduledThreadPool(2);
    try (Driver.Line line = Driver.Line.to(driver.port())) {
      Directory directory = line.newClient();
      double before = heldMb();
      try (Child child =
          new Child(
              QUICK_JIT,
              SimulatedExecutors.NAME,
              driver.port(),
              executors,
              startWithin.toMillis())) {
        Future<?> probes =
            watchers.scheduleAtFixedRate(() -> probe(directory), 0, 20, TimeUnit.MILLISECONDS);
        watchers.scheduleAtFixedRate(this::judge, 0, 500, TimeUnit.MILLISECONDS);
        Figures.print("driver: %s", child.awaitReady());
        Figures.print(
            "driver: meanwhile a heartbeat waited %.1f ms at the median, %.1f at the 99th"
                + " percentile and %.0f at most",
            Figures.millis(waits, 50), Figures.millis(waits, 99), Figures.millis(waits, 100));
        probes.cancel(false);
        Duration cpu = cpu();
        Thread.sleep(STEADY.toMillis());
        double share = cpu().minus(cpu).toNanos() / (double) STEADY.toNanos();
        Figures.print("driver: %d executors were ever judged suspect", suspects.size());
        Figures.print(
            "driver: with all of them up and %d reporting, %.2f of a core and %.0f MB",
            driver.ledger.overview().executors().size(), share, heldMb() - before);
      }
    } finally {
      watchers.shutdownNow();
    }
  }

  /** A heartbeat has no reply. A look-up joins the same queue, and its round trip is longer. */
  @SuppressWarnings("FutureReturnValueIgnored") // A failure counts with its time too.
  private void probe(Directory directory) {
    long start = System.nanoTime();
    directory.lookup("0").whenComplete((listing, failure) -> waits.add(System.nanoTime() - start));
  }

  private void judge() {
    for (int i = 0; i < executors; i++) {
      if (driver.registry.lookup(Integer.toString(i)).join() instanceof Listing.Ready ready
          && ready.health() != Health.SERVING) {
        suspects.add(ready.descriptor().name());
      }
    }
  }

  private static Duration cpu() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
  }

  /** The live heap, and direct buffers. */
  private static double heldMb() throws IOException {
    return Footprint.now().heapMb()
        + ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                .mapToLong(BufferPoolMXBean::getMemoryUsed)
                .sum()
            / 1e6;
  }
}
