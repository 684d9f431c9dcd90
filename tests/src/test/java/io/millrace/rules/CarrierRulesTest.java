package io.millrace.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.config.Settings;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CarrierRulesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          carrier          | UCX            | true
          carrier          | auto           | false
          fallback.enabled | false          | true
          sharedMemory     | true           | true
          devices          | eth0           | true
          devices          | mlx5_0:1, eth0 | true
          devices          | mlx5_0:1       | false
          trustedNetwork   | true           | false
          home             | /opt/ucx       | false
          """)
  void onlyTheseSettingsLetUcxListenOnTcp(String name, String value, boolean asks) {
    Settings settings = Settings.of(Map.of(Settings.PREFIX + name, value));

    assertThat(new CarrierRules(key -> false, settings, true).asksForUcx()).isEqualTo(asks);
  }
}
