package io.millrace.spark.executor;

import io.millrace.log.Loggers;
import io.millrace.metrics.Counter;
import io.millrace.metrics.Metrics;
import io.millrace.spark.report.Fallbacks;
import io.millrace.spark.report.Level;
import io.millrace.spark.report.Reason;
import io.millrace.spark.report.Report;
import io.millrace.spark.report.Usage;
import io.millrace.transport.State;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/**
 * Keeps an executor's report, and sends it when it has changed: once a second, and as each reader
 * ends, so that the driver's sums are whole when a job is. No failure here reaches a task.
 */
final class Reporter {
  private static final Logger LOG = Loggers.of(Reporter.class);

  private final Metrics metrics;
  private final Supplier<Optional<State>> state;
  private final Sampler sampler;
  private final Map<Reason, Fallbacks> fallbacks = new TreeMap<>();
  private final ScheduledExecutorService timer =
      new ScheduledThreadPoolExecutor(
          1,
          Reporter::newThread,
          new ThreadPoolExecutor.DiscardPolicy()); // The executor may stop while it starts.
  private volatile Map<Level, Long> levels = Map.of();
  private @Nullable Consumer<Report> driver;
  private @Nullable Report sent;

  /** {@code state} is empty while there is no transport. It may wait, so no task calls it. */
  Reporter(Metrics metrics, Supplier<Optional<State>> state) {
    this.metrics = metrics;
    this.state = state;
    this.sampler = new Sampler(metrics);
  }

  /** {@code driver} must not block. */
  @SuppressWarnings("FutureReturnValueIgnored") // It runs until stop().
  synchronized void start(Consumer<Report> driver) {
    this.driver = driver;
    timer.scheduleWithFixedDelay(this::tick, 0, 1, TimeUnit.SECONDS);
  }

  void add(Usage usage) {
    synchronized (this) {
      usage.addTo(metrics, fallbacks);
    }
    quietly(this::send);
  }

  synchronized Report report() {
    Map<Counter, Long> counters = new EnumMap<>(Counter.class);
    for (Counter counter : Counter.values()) {
      counters.put(counter, metrics.get(counter));
    }
    return new Report(counters, levels, Map.copyOf(fallbacks), metrics.transports());
  }

  void stop() {
    timer.shutdown();
  }

  private void tick() {
    quietly(() -> state.get().ifPresent(now -> levels = sampler.sample(now)));
    quietly(this::send);
  }

  /** Under the lock, so that an older report never overtakes a newer one. */
  private synchronized void send() {
    if (driver != null) {
      Report report = report();
      if (!report.equals(sent)) {
        driver.accept(report);
        sent = report;
      }
    }
  }

  private static Thread newThread(Runnable work) {
    Thread thread = new Thread(work, "millrace-report");
    thread.setDaemon(true);
    return thread;
  }

  private static void quietly(Runnable work) {
    try {
      work.run();
    } catch (Exception | LinkageError e) { // Scala throws checked ones too.
      LOG.debug("A report is left out.", e);
    }
  }
}
