package io.millrace.spark.executor;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.metrics.Metrics;
import io.millrace.spark.report.Level;
import io.millrace.spark.report.Report;
import io.millrace.spark.report.Route;
import io.millrace.spark.report.Usage;
import io.millrace.transport.State;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ReporterTest {
  private final AtomicBoolean broken = new AtomicBoolean(true);
  private final AtomicBoolean silent = new AtomicBoolean(true);
  private final CompletableFuture<Report> received = new CompletableFuture<>();
  private final Reporter reporter = new Reporter(new Metrics(), this::state);

  @AfterEach
  void stop() {
    reporter.stop();
  }

  @Test
  void aReportThatCannotBeSentFailsNoTaskAndGoesLater() throws Exception {
    reporter.start(
        report -> {
          if (broken.get()) {
            throw new NoSuchMethodError("send");
          }
          received.complete(report);
        });
    Usage usage = new Usage();
    usage.add(Route.UCX, 1, 500);
    reporter.add(usage);
    broken.set(false);
    assertThat(received.get(1, MINUTES).bytes(Route.UCX)).isEqualTo(500);
  }

  @Test
  void samplingGoesOnAfterTheTransportFailedToAnswer() throws Exception {
    reporter.start(
        report -> {
          if (!report.levels().isEmpty()) {
            received.complete(report);
          }
        });
    assertThat(received.get(1, MINUTES).get(Level.SERVING_WINDOWS_IN_USE)).isEqualTo(3);
  }

  private Optional<State> state() {
    if (silent.getAndSet(false)) {
      throw new IllegalStateException("no answer");
    }
    return Optional.of(new State(2, 3, List.of(), List.of()));
  }
}
