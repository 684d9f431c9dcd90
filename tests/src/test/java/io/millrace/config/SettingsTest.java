package io.millrace.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {

  private static Settings with(String name, String value) {
    return Settings.of(Map.of(Settings.PREFIX + name, value));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "96m",
        "96M",
        "96MB",
        "96mb",
        "96 MiB",
        " 96m\r",
        "98304k",
        "100663296",
        "0.09375g"
      })
  void readsASizeHoweverItIsTyped(String text) {
    assertThat(with("memory", text).get(Settings.MEMORY)).isEqualTo(96L << 20);
  }

  @ParameterizedTest
  @ValueSource(strings = {"60s", "60 S", "60000ms", "1m", "1min", " 1 minute "})
  void readsATimeHoweverItIsTyped(String text) {
    assertThat(with("timeout", text).get(Settings.TIMEOUT)).isEqualTo(Duration.ofMinutes(1));
  }

  @Test
  void theNettyCarrierCannotBeForcedWhereOnlyUcxIsAllowed() {
    assertThat(with("carrier", " Netty ").get(Settings.CARRIER)).isEqualTo("netty");
    assertThatThrownBy(
            () ->
                Settings.of(
                    Map.of(
                        Settings.CARRIER.key(), "netty", Settings.FALLBACK_ENABLED.key(), "false")))
        .hasMessageContaining("which allows only UCX");
  }

  @Test
  void readsFlagsListsRangesAndKeysHoweverTheyAreTyped() {
    assertThat(with("fallback.enabled", " FALSE ").get(Settings.FALLBACK_ENABLED)).isFalse();
    assertThat(with("FORCERENDEZVOUS ", "True").get(Settings.FORCE_RENDEZVOUS)).isTrue();
    assertThat(with("devices", " eth0 , mlx5_0:1,").get(Settings.DEVICES))
        .containsExactly("eth0", "mlx5_0:1");
    assertThat(with("portRange", "41000 - 41031").get(Settings.PORT_RANGE))
        .isEqualTo("41000-41031");
  }

  @ParameterizedTest
  @CsvSource({
    "memory, lots, a size from 2m to 1g",
    "memory, 1k, a size from 2m to 1g",
    "memory, -8m, a size from 2m to 1g",
    "memory, 99999999999999999999g, a size from 2m to 1g",
    "timeout, 12, a time from 500ms to 1h",
    "sharedMemory, maybe, true or false",
    "windowsInFlight, 2.5, a whole number from 1 to 8",
    "carrier, tcp, 'one of auto, ucx, netty'",
    "portRange, 5000, as in 41000-41031",
    "portRange, 6000-5000, as in 41000-41031",
    "portRange, 65000-70000, as in 41000-41031",
  })
  void refusesABadValueNamingKeyValueAndWhatIsAllowed(String name, String value, String allowed) {
    assertThatThrownBy(() -> with(name, value))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll(Settings.PREFIX + name + "=" + value, allowed);
  }

  @Test
  void refusesValuesThatContradictEachOther() {
    assertThatThrownBy(() -> with("memory", "4m"))
        .hasMessageContainingAll("memory=4096k", "windowSize");
    assertThatThrownBy(() -> with("deadAfter", "2s"))
        .hasMessageContainingAll("deadAfter=2000ms", "suspectAfter");
  }

  @Test
  void warnsOfAnUnknownKeyWithTheNearestRealOne() {
    Settings settings =
        Settings.of(Map.of(Settings.PREFIX + "fallback.enable", "false", "spark.master", "local"));

    assertThat(settings.warnings())
        .containsExactly(
            "spark.shuffle.ucx.fallback.enable is not a setting. Did you mean spark.shuffle.ucx.fallback.enabled?");
  }

  @ParameterizedTest
  @ValueSource(strings = {"trustednetwork", "TRUSTEDNETWORK", "trustedNetwork "})
  void refusesTwoSpellingsThatDisagree(String other) {
    Map<String, String> both =
        Map.of(Settings.TRUSTED_NETWORK.key(), "true", Settings.PREFIX + other, "false");

    assertThatThrownBy(() -> Settings.of(both))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll("trustedNetwork=true", other + "=false", "disagree");
  }

  @Test
  void takesTwoSpellingsThatMeanTheSame() {
    Settings settings =
        Settings.of(Map.of(Settings.MEMORY.key(), "96m", Settings.PREFIX + "Memory", "98304 KB"));

    assertThat(settings.get(Settings.MEMORY)).isEqualTo(96L << 20);
    assertThat(settings.warnings()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"timeout, 600", "suspectAfter, ' 600 '", "timeout, 600.0"})
  void warnsOfATimeWithoutAUnitAndReadsItAsMilliseconds(String name, String text) {
    Settings settings = with(name, text);

    assertThat(settings.get(name.equals("timeout") ? Settings.TIMEOUT : Settings.SUSPECT_AFTER))
        .isEqualTo(Duration.ofMillis(600));
    assertThat(settings.warnings())
        .singleElement()
        .asString()
        .contains(Settings.PREFIX + name, "means " + text.strip() + " milliseconds");
    assertThat(with(name, text + "ms").warnings()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"spark.millrace.timeout", "Spark.Millrace.TIMEOUTS"})
  void warnsOfAKeyUnderTheProductsNameAndIgnoresIt(String key) {
    Settings settings = Settings.of(Map.of(key, "1m"));

    assertThat(settings.get(Settings.TIMEOUT)).isEqualTo(Duration.ofSeconds(12));
    assertThat(settings.warnings())
        .containsExactly(
            key
                + " is not a setting: Millrace's start with \"spark.shuffle.ucx.\". Did you mean"
                + " spark.shuffle.ucx.timeout?");
  }

  @Test
  void usesAtMost128MibOffHeapByDefault() {
    assertThat(Settings.defaults().get(Settings.MEMORY)).isLessThanOrEqualTo(128L << 20);
  }
}
