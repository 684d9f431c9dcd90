package io.millrace.spark.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.carrier.CarrierKind;
import io.millrace.config.Settings;
import io.millrace.loop.Clock;
import io.millrace.membership.Registry;
import io.millrace.metrics.Counter;
import io.millrace.rules.Absence;
import io.millrace.wire.Cause;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

class LedgerTest {
  private final Registry registry = new Registry(Settings.of(Map.of()), Clock.SYSTEM);
  private final Ledger ledger =
      new Ledger(registry, () -> Report.EMPTY, Optional::empty, Duration.ofMinutes(2));

  @Test
  void aReportReplacesItsExecutorsLastAndAddsToTheOthers() {
    ledger.accept("1", "a", report(5));
    ledger.accept("1", "a", report(7));
    ledger.accept("2", "b", report(30));
    Report total = ledger.overview().total();
    assertThat(total.bytes(Route.UCX)).isEqualTo(37);
    assertThat(total.get(Level.FETCHING_WINDOWS_IN_USE)).isEqualTo(37);
    assertThat(total.get(Level.LATENCY_P99_MICROS)).isEqualTo(30);
    assertThat(total.get(Cause.PEER_DEAD).count()).isEqualTo(37);
    assertThat(total.get(Cause.PEER_DEAD).blocks()).isEqualTo(74);
    assertThat(total.transports()).containsExactly("rc/mlx5_0:1", "tcp/eth0");
    assertThat(total.omissions()).extracting(Omission::tasks).containsExactly(37L);
  }

  @Test
  void executorsThatComeAndGoLeaveTheirCountsButNoLevelsAndFewRows() {
    for (int id = 0; id < 20_000; id++) {
      ledger.accept("" + id, "a", report(3));
      remove("" + id);
    }
    Overview overview = ledger.overview();
    assertThat(overview.executors()).hasSize(100);
    assertThat(overview.count(ExecutorStatus.DEPARTED)).isEqualTo(100);
    assertThat(overview.total().bytes()).isEqualTo(60_000);
    assertThat(overview.total().get(Cause.PEER_DEAD).count()).isEqualTo(60_000);
    assertThat(overview.total().levels()).isEmpty();
  }

  @Test
  void theEndGivesExpectedNewsTwoPausesToCome() {
    long start = System.nanoTime();
    ledger.expectNews();
    ledger.awaitSettled();
    assertThat(System.nanoTime() - start).isGreaterThanOrEqualTo(2 * ledger.pause().toNanos());
  }

  @Test
  void aLateReportCountsOnceAndRevivesNobody() {
    ledger.accept("late", "a", report(1));
    remove("late");
    ledger.accept("late", "a", report(2));
    assertThat(ledger.overview().total().bytes()).isEqualTo(2);
    for (int id = 0; id < 100; id++) {
      ledger.accept("" + id, "a", Report.EMPTY);
      remove("" + id);
    }
    ledger.accept("late", "a", report(2));
    assertThat(ledger.overview().total().bytes()).isEqualTo(2);
    assertThat(ledger.overview().executors()).noneMatch(executor -> executor.id().equals("late"));
  }

  @Test
  void whyAnExecutorHadNoUcxOutlastsIt() {
    Map<CarrierKind, Absence> absences = Map.of(CarrierKind.UCX, new Absence("no library", true));
    ledger.accept(
        "1",
        "a",
        new Report(Map.of(), Map.of(), Map.of(), Set.of(), absences, Map.of(), List.of()));
    remove("1");

    Overview.Executor gone = ledger.overview().executors().get(0);
    assertThat(gone.status()).isEqualTo(ExecutorStatus.DEPARTED);
    assertThat(gone.hasUcxFault()).isTrue();
  }

  @Test
  void aLossExplainsEachFallbackToThatExecutorOnceWhicheverIsHeardFirst() {
    ledger.accept("7", "b", Report.EMPTY);
    ledger.accept("1", "a", report(1));
    ledger.accept("1", "a", report(2));
    assertThat(ledger.overview().unexplainedFallbacks()).isEqualTo(2);
    for (String reason : List.of("worker lost", "said again")) {
      ledger.addDeparture("7", reason);
      remove("7");
    }
    ledger.accept("1", "a", report(3));

    assertThat(ledger.overview().unexplainedFallbacks()).isZero();
    assertThat(ledger.overview().departures())
        .isEqualTo(
            new Departures(
                1, 3, List.of(new Departure("7", "b", Departure.Kind.LOST, "worker lost", 3))));
  }

  @Test
  void aLossHidesNoOtherFallbackAndItsHostStaysText() {
    ledger.accept("7", "b\033[2J\u202ex", Report.EMPTY);
    ledger.accept("1", "a", report(2));
    ledger.addDeparture("7", "worker lost");
    Map<Cause, Fallbacks> other = Map.of(Cause.MISMATCH, new Fallbacks(1, 1, ""));
    ledger.accept(
        "2", "a", new Report(Map.of(), Map.of(), other, Set.of(), Map.of(), Map.of(), List.of()));

    Overview overview = ledger.overview();
    assertThat(overview.departures().latest())
        .extracting(Departure::what)
        .containsExactly("Executor 7 on b [2J x was lost, which caused 2 fallbacks.");
    Advice advice = Advice.ofTrouble(overview).orElseThrow();
    assertThat(advice.tone()).isEqualTo(Advice.Tone.MIXED);
    assertThat(advice.text()).contains("lost 1 executor.", "1 time where no executor had left.");
  }

  private void remove(String executor) {
    registry.remove(executor);
    ledger.remove(executor);
  }

  private static Report report(long n) {
    return new Report(
        Map.of(Counter.UCX_BYTES_READ, n),
        Map.of(Level.FETCHING_WINDOWS_IN_USE, n, Level.LATENCY_P99_MICROS, n),
        Map.of(Cause.PEER_DEAD, new Fallbacks(n, 2 * n, "Peer 7 on b: two\nlines, and a comma")),
        Set.of("tcp/eth0", "rc/mlx5_0:1"),
        Map.of(),
        Map.of("7", n),
        List.of(new Omission(Omission.Part.WRITER, "It is off.", n)));
  }
}
