package io.millrace.bench.path;

import io.millrace.config.Settings;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** The paths that the benchmark compares. */
public enum PathName {
  NETTY,
  UCX_TCP,
  UCX_SHM;

  /** Millrace's settings for this path. */
  public Settings settings(Map<String, String> configuration) {
    Map<String, String> own = new HashMap<>(configuration);
    own.put(Settings.SHARED_MEMORY.key(), Boolean.toString(this == UCX_SHM));
    own.put(Settings.DEVICES.key(), "lo");
    return Settings.of(own);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
