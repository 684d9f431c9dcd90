package io.millrace.bench.jobs;

import io.millrace.config.Settings;
import io.millrace.spark.UcxShuffleManager;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** A way to run Spark. */
enum Variant {
  STOCK,
  /** Stock Spark, with the settings of {@code --tune}. */
  TUNED,
  /** Millrace with Spark's writer. */
  READER_ONLY,
  MILLRACE;

  Map<String, String> settings(Map<String, String> tuning) {
    Map<String, String> settings = new HashMap<>(this == TUNED ? tuning : Map.of());
    if (this == STOCK || this == TUNED) {
      settings.put("spark.shuffle.manager", "sort");
    } else {
      settings.put("spark.shuffle.manager", UcxShuffleManager.class.getName());
      settings.put(Settings.FALLBACK_ENABLED.key(), "false");
    }
    if (this == READER_ONLY) {
      settings.put(Settings.PREFIX + "writer.enabled", "false");
    }
    return settings;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
