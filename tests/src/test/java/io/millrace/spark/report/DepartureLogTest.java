package io.millrace.spark.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DepartureLogTest {
  private static final String RELEASED = "Executor killed by driver.";

  private long now;
  private final DepartureLog log = new DepartureLog(() -> now, Duration.ofMinutes(2));

  @ParameterizedTest
  @CsvSource({
    "Executor heartbeat timed out after 170000 ms, LOST, 110",
    "Executor decommission: spot notice, DECOMMISSIONED, 110",
    RELEASED + ", RELEASED, 100"
  })
  void aDepartureExplainsOnlyTheFallbacksJustBeforeIt(
      String reason, Departure.Kind kind, long explained) {
    log.addFallbacks("1", 1);
    now += Duration.ofMinutes(3).toNanos();
    log.addFallbacks("1", 10);
    now += Duration.ofMinutes(3).toNanos();
    log.addFallbacks("1", 100);
    log.addFallbacks("2", 1000);
    log.add("1", "a", reason);

    assertThat(log.kindOf("1")).contains(kind);
    assertThat(log.departures().fallbacks()).isEqualTo(explained);
    assertThat(log.departures().lost()).isEqualTo(kind == Departure.Kind.LOST ? 1 : 0);
  }

  @ParameterizedTest
  @ValueSource(longs = {600, 10_000_000, Long.MAX_VALUE})
  void aLossExplainsItsFallbacksHoweverLongSparkWaitsForAHeartbeat(long timeoutSeconds) {
    DepartureLog patient = new DepartureLog(() -> now, Duration.ofSeconds(timeoutSeconds));
    patient.addFallbacks("1", 1);
    now += Duration.ofMinutes(11).toNanos();
    patient.addFallbacks("1", 10);
    patient.add("1", "a", "Executor heartbeat timed out after 660000 ms");

    assertThat(patient.departures().fallbacks()).isEqualTo(11);
  }

  @Test
  void onlyTheLatestLossesAreToldAndNoQuietRelease() {
    for (int id = 0; id < 2000; id++) {
      log.add("" + id, "a", id % 2 == 0 ? "worker lost" : RELEASED);
    }
    assertThat(log.departures().lost()).isEqualTo(1000);
    assertThat(log.departures().latest())
        .extracting(Departure::executor)
        .containsExactly("1998", "1996", "1994", "1992", "1990");
    assertThat(log.kindOf("0")).isEmpty();
  }
}
