package io.millrace.config;

import io.millrace.api.PublicApi;

/**
 * One row of the settings table.
 *
 * @param name the key without {@link Settings#PREFIX}
 * @param defaultText the default, as a user would type it
 */
@PublicApi
public record Setting<T>(String name, ValueType<T> type, String defaultText, String doc) {

  /** The key as it stands in Spark's configuration. */
  public String key() {
    return Settings.PREFIX + name;
  }

  T parse(String text) {
    return type.parse(text)
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "%s=%s is not allowed: use %s.".formatted(key(), text, type.allowed())));
  }
}
