package io.millrace.config;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigValueFactory;
import io.millrace.api.PublicApi;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** How a setting's text is read, and the words that tell a user what it may be. */
@PublicApi
public final class ValueType<T> {
  private static final String KEY = "value";

  static final ValueType<Boolean> FLAG =
      new ValueType<>("true or false", text -> Optional.of(typed(text).getBoolean(KEY)));

  static final ValueType<String> DIRECTORY = new ValueType<>("a directory", Optional::of);

  static final ValueType<List<String>> NAMES =
      new ValueType<>(
          "names separated by commas",
          text ->
              Optional.of(Pattern.compile("[,\\s]+").splitAsStream(text))
                  .map(names -> names.filter(name -> !name.isEmpty()).toList()));

  static final ValueType<String> PORT_RANGE =
      new ValueType<>("two or more ports from 1024 to 65535, as in 41000-41031", ValueType::ports);

  private final String allowed;
  private final Function<String, Optional<T>> reader;

  private ValueType(String allowed, Function<String, Optional<T>> reader) {
    this.allowed = allowed;
    this.reader = reader;
  }

  /** One of some words, which are in lower case. */
  static ValueType<String> oneOf(String... words) {
    return new ValueType<>(
        "one of " + String.join(", ", words),
        text -> Stream.of(words).filter(text::equalsIgnoreCase).findAny());
  }

  public static ValueType<Long> count(int min, int max) {
    return between(
        "a whole number",
        Integer.toString(min),
        Integer.toString(max),
        text -> Long.parseLong(text));
  }

  /** As in Spark, 1m and 1MB both mean 1,048,576 bytes. */
  public static ValueType<Long> size(String min, String max) {
    return between(
        "a size",
        min,
        max,
        text -> typed(text.replaceFirst("(?i)([kmg])i?b$", "$1")).getBytes(KEY));
  }

  public static ValueType<Duration> time(String min, String max) {
    return between(
        "a time", min, max, text -> typed(text.replaceFirst("(?i)min$", "m")).getDuration(KEY));
  }

  /** What a user may type, as a phrase. */
  public String allowed() {
    return allowed;
  }

  /** Empty if the text is not {@link #allowed}. */
  public Optional<T> parse(String text) {
    try {
      return reader.apply(text.strip());
    } catch (ConfigException | IllegalArgumentException malformed) {
      return Optional.empty();
    }
  }

  private static <T extends Comparable<T>> ValueType<T> between(
      String what, String min, String max, Function<String, T> read) {
    return new ValueType<>(
        "%s from %s to %s".formatted(what, min, max),
        text ->
            Optional.of(read.apply(text))
                .filter(v -> v.compareTo(read.apply(min)) >= 0)
                .filter(v -> v.compareTo(read.apply(max)) <= 0));
  }

  private static Optional<String> ports(String text) {
    if (text.isEmpty()) {
      return Optional.of(text);
    }
    return Ports.parse(text)
        .filter(
            ports -> ports.first() >= 1024 && ports.first() < ports.last() && ports.last() < 65536)
        .map(Ports::toString);
  }

  private static Config typed(String text) {
    return ConfigValueFactory.fromAnyRef(text.toLowerCase(Locale.ROOT)).atKey(KEY);
  }
}
