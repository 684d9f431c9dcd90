package io.millrace.bench.scenario;

import io.millrace.bench.path.PathName;
import io.millrace.config.ValueType;
import java.time.Duration;
import java.util.Arrays;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads the values of options, as Millrace reads those of its settings. */
public final class Converters {
  private Converters() {}

  static final class Size implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      // Spark fetches much larger blocks to disk, which would be another benchmark.
      return read(ValueType.size("1", "128m"), text).intValue();
    }
  }

  public static final class Count implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      return read(ValueType.count(1, 100_000), text).intValue();
    }
  }

  static final class FewCount implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      return read(ValueType.count(1, 32), text).intValue();
    }
  }

  static final class Time implements ITypeConverter<Duration> {
    @Override
    public Duration convert(String text) {
      return read(ValueType.time("10ms", "10min"), text);
    }
  }

  static final class ToScenario implements ITypeConverter<Scenario> {
    @Override
    public Scenario convert(String text) {
      return oneOf(Scenario.values(), text);
    }
  }

  static final class ToPath implements ITypeConverter<PathName> {
    @Override
    public PathName convert(String text) {
      return oneOf(PathName.values(), text);
    }
  }

  private static <T> T read(ValueType<T> type, String text) {
    return type.parse(text).orElseThrow(() -> refusal(text, type.allowed()));
  }

  public static <T> T oneOf(T[] choices, String text) {
    return Arrays.stream(choices)
        .filter(choice -> choice.toString().equalsIgnoreCase(text.strip()))
        .findAny()
        .orElseThrow(() -> refusal(text, "one of " + Arrays.toString(choices)));
  }

  private static TypeConversionException refusal(String text, String allowed) {
    return new TypeConversionException("'%s' is not %s.".formatted(text, allowed));
  }
}
