package io.millrace.bench.scenario;

import io.millrace.bench.path.PathName;
import io.millrace.config.Settings;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options that all scenarios share. The command line fills them in. */
public final class Options {
  @Spec(Spec.Target.MIXEE)
  CommandSpec command;

  @Option(
      names = "--scenarios",
      split = ",",
      paramLabel = "NAME",
      converter = Converters.ToScenario.class,
      showDefaultValue = Visibility.NEVER,
      description = "Any of ${COMPLETION-CANDIDATES}. By default, all.")
  List<Scenario> scenarios = List.of(Scenario.values());

  @Option(
      names = "--paths",
      split = ",",
      paramLabel = "NAME",
      converter = Converters.ToPath.class,
      showDefaultValue = Visibility.NEVER,
      description = "Any of ${COMPLETION-CANDIDATES}. By default, all.")
  List<PathName> paths = List.of(PathName.values());

  @Option(
      names = "--sizes",
      split = ",",
      paramLabel = "SIZE",
      converter = Converters.Size.class,
      defaultValue = "1k,16k,256k,4m",
      description = "Block sizes. cold and latency use the smallest.")
  Set<Integer> sizes;

  @Option(
      names = "--repetitions",
      paramLabel = "N",
      converter = Converters.Count.class,
      defaultValue = "5",
      description = "The samples behind each figure.")
  int repetitions;

  @Option(
      names = "--duration",
      paramLabel = "TIME",
      converter = Converters.Time.class,
      defaultValue = "400ms",
      description = "The least time that one sample takes.")
  Duration duration;

  @Option(
      names = "--warm-up",
      paramLabel = "TIME",
      converter = Converters.Time.class,
      defaultValue = "3s",
      description = "For each path and size; four times this for a scenario's first size.")
  Duration warmUp;

  @Option(
      names = "--maps",
      paramLabel = "N",
      converter = Converters.Count.class,
      description =
          "Map outputs, and so blocks in a fetch. By default 512, or as many as make a fetch of 64"
              + " MiB.")
  @Nullable Integer maps;

  @Option(
      names = "--readers",
      paramLabel = "N",
      converter = Converters.FewCount.class,
      defaultValue = "4",
      description = "Reading threads in the parallel scenario.")
  int readers;

  @Option(
      names = "--peers",
      paramLabel = "N",
      converter = Converters.FewCount.class,
      defaultValue = "2",
      description = "Serving processes in the parallel scenario.")
  int peers;

  @Option(
      names = "--conf",
      paramLabel = "KEY=VALUE",
      showDefaultValue = Visibility.NEVER,
      description =
          "A setting of Millrace, with or without its prefix, or a spark.* setting for Netty.")
  Map<String, String> conf = new HashMap<>();

  @Option(
      names = "--host",
      paramLabel = "ADDRESS",
      defaultValue = "127.0.0.1",
      description = "The reader's address.")
  InetAddress host;

  @Option(
      names = "--server-host",
      paramLabel = "ADDRESS",
      defaultValue = "127.0.0.1",
      description = "The servers' address.")
  InetAddress serverHost;

  @Option(
      names = "--server-launcher",
      split = " +",
      paramLabel = "WORDS",
      showDefaultValue = Visibility.NEVER,
      description = "Words in front of each server's command, as to enter a network namespace.")
  List<String> serverLauncher = List.of();

  @Option(names = "--csv", paramLabel = "FILE", description = "Writes the figures there too.")
  @Nullable Path csv;

  public List<Scenario> scenarios() {
    return scenarios.stream().distinct().toList();
  }

  public List<PathName> paths() {
    return paths.stream().distinct().sorted().toList();
  }

  public InetAddress host() {
    return host;
  }

  public Optional<Path> csv() {
    return Optional.ofNullable(csv);
  }

  /** The settings under their full keys. A mistyped one is refused: it would spoil a comparison. */
  public Map<String, String> configuration() {
    Map<String, String> full = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    conf.forEach((key, value) -> full.put(fullKey(key.strip()), value));
    for (String fixed : List.of(Settings.SHARED_MEMORY.key(), Settings.DEVICES.key())) {
      if (full.containsKey(fixed)) {
        throw mistake(fixed + " follows from --paths and --host, and cannot be set.");
      }
    }
    List<String> unknown;
    try {
      unknown = Settings.of(full).warnings();
    } catch (IllegalArgumentException e) {
      throw mistake(e.getMessage());
    }
    if (!unknown.isEmpty()) {
      throw mistake(String.join(" ", unknown));
    }
    return full;
  }

  private static String fullKey(String key) {
    return key.toLowerCase(Locale.ROOT).startsWith("spark.") ? key : Settings.PREFIX + key;
  }

  private ParameterException mistake(String message) {
    return new ParameterException(command.commandLine(), message);
  }
}
