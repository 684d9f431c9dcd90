package io.millrace.tools.options;

import io.millrace.config.ValueType;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Arrays;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads the values of options, as Millrace reads those of its settings. */
public final class Converters {
  private Converters() {}

  public static final class Size implements ITypeConverter<Integer> {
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

  public static final class FewCount implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      return read(ValueType.count(1, 32), text).intValue();
    }
  }

  public static final class Time implements ITypeConverter<Duration> {
    @Override
    public Duration convert(String text) {
      return read(ValueType.time("10ms", "10min"), text);
    }
  }

  /** From a second up, so that a bare number, which means milliseconds, is refused. */
  public static final class LongTime implements ITypeConverter<Duration> {
    @Override
    public Duration convert(String text) {
      return read(ValueType.time("1s", "24h"), text);
    }
  }

  public static final class Address implements ITypeConverter<InetAddress> {
    @Override
    public InetAddress convert(String text) {
      try {
        // Without the name, which another host may not know.
        return InetAddress.getByAddress(InetAddress.getByName(text.strip()).getAddress());
      } catch (UnknownHostException e) {
        throw refusal(text, "an IP address, or a name that resolves to one");
      }
    }
  }

  public static <T> T oneOf(T[] choices, String text) {
    return Arrays.stream(choices)
        .filter(choice -> String.valueOf(choice).equalsIgnoreCase(text.strip()))
        .findAny()
        .orElseThrow(() -> refusal(text, "one of " + Arrays.toString(choices)));
  }

  private static <T> T read(ValueType<T> type, String text) {
    return type.parse(text).orElseThrow(() -> refusal(text, type.allowed()));
  }

  private static TypeConversionException refusal(String text, String allowed) {
    return new TypeConversionException("'%s' is not %s.".formatted(text, allowed));
  }
}
