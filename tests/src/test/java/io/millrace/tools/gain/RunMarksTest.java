package io.millrace.tools.gain;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RunMarksTest {
  @ParameterizedTest
  @CsvSource({
    "orders 2024-03-01, orders *",
    "orders_2024-03-01T10:00:00.123456+00:00, orders_*",
    "orders 2024-03-01T10:00:00Z daily, orders * daily",
    "orders 03/01/2024 10:00:00.123, orders * *",
    "orders 1.3.2024, orders *",
    "orders-1709287200, orders-*",
    "livy-session-12, livy-session-*",
    "hdfs://ip-10-0-0-1.ec2.internal:8020, hdfs://*.ec2.internal:8020"
  })
  void masksWhatChangesFromRunToRun(String text, String masked) {
    assertThat(RunMarks.masked(text)).isEqualTo(masked);
  }

  @ParameterizedTest
  @ValueSource(strings = {"1610612736", "-Xmx1610612736", "query-12", "3.5.5", "gzip-1-2-3-4"})
  void keepsSizesVersionsAndShortNumbers(String text) {
    assertThat(RunMarks.masked(text)).isEqualTo(text);
  }
}
