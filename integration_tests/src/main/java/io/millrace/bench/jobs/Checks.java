package io.millrace.bench.jobs;

import io.millrace.config.Settings;
import io.millrace.tools.options.Mistake;
import java.util.Map;

/** Refuses options that cannot be right. */
final class Checks {
  private Checks() {}

  static void require(boolean holds, String message) {
    if (!holds) {
      throw new Mistake(message);
    }
  }

  /** A mistyped setting would spoil a comparison. */
  static void requireSettings(Map<String, String> settings) {
    for (String key : settings.keySet()) {
      require(key.startsWith("spark."), "'" + key + "' does not start with 'spark.'.");
    }
    try {
      Settings.of(settings).warnings().forEach(warning -> require(false, warning));
    } catch (IllegalArgumentException e) {
      throw new Mistake(String.valueOf(e.getMessage()));
    }
  }
}
