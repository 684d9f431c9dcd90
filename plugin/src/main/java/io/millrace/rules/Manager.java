package io.millrace.rules;

import io.millrace.config.Settings;
import java.util.Map;

/** Whose shuffle a job's settings choose. */
public enum Manager {
  STOCK,
  MILLRACE,
  /** Millrace's manager with {@code enabled=false}. */
  TURNED_OFF,
  OTHER;

  public static final String KEY = "spark.shuffle.manager";
  public static final String OURS = "io.millrace.spark.UcxShuffleManager";

  /** By the settings of a job that has started, and so were valid. */
  public static Manager of(Map<String, String> configuration) {
    String name = configuration.getOrDefault(KEY, "sort").strip();
    if (name.equals(OURS)) {
      return Settings.readAlone(Settings.ENABLED, configuration) ? MILLRACE : TURNED_OFF;
    }
    return name.matches("(?i)(tungsten-)?sort|org\\.apache\\.spark\\..*\\.SortShuffleManager")
        ? STOCK
        : OTHER;
  }

  public boolean isStock() {
    return this == STOCK || this == TURNED_OFF;
  }
}
