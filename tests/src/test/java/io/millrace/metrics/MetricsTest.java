package io.millrace.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class MetricsTest {
  private static final Duration FAST = Duration.ofNanos(100_000);
  private static final Duration SLOW = Duration.ofSeconds(2);

  private final Metrics metrics = new Metrics();

  @Test
  void latenciesAreThereForAsLongAsNoNewOnesCome() {
    assertThat(metrics.requestLatency(50)).isZero();
    record(20_000, FAST);
    record(1, SLOW);
    for (int reading = 0; reading < 5; reading++) {
      assertThat(metrics.requestLatency(50)).isEqualTo(FAST);
      assertThat(metrics.requestLatency(100)).isCloseTo(SLOW, SLOW.dividedBy(100));
    }
    assertThat(metrics.get(Counter.REQUESTS_ANSWERED)).isEqualTo(20_001);
    assertThat(metrics.get(Counter.REQUEST_MICROS)).isEqualTo(4_000_000);
  }

  @Test
  void aSlowRequestIsForgottenButNotWithinTenThousandOthers() {
    record(1, SLOW);
    for (int requests = 0; requests < 22_000; requests += 1_000) {
      Duration longest = metrics.requestLatency(100);
      assertThat(requests > 10_000 || longest.compareTo(FAST) > 0).isTrue();
      record(1_000, FAST);
    }
    assertThat(metrics.requestLatency(100)).isEqualTo(FAST);
  }

  @Test
  void aRequestOfDaysCountsAsOneOfAnHour() {
    record(1, Duration.ofDays(3));
    assertThat(metrics.requestLatency(100).toMinutes()).isEqualTo(60);
  }

  private void record(int requests, Duration each) {
    for (int i = 0; i < requests; i++) {
      metrics.recordRequest(each.toNanos());
    }
  }
}
