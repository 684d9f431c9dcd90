package io.millrace.tools.scenario;

import io.millrace.tools.options.Converters;
import io.millrace.tools.options.HostOptions;
import io.millrace.tools.options.Mistake;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The options that all scenarios share. The command line fills them in. */
public final class Options {
  @Mixin public HostOptions host = new HostOptions();

  @Option(
      names = "--scenarios",
      split = ",",
      paramLabel = "NAME",
      showDefaultValue = Visibility.NEVER,
      description = "Any of those below. By default, all that can run.")
  List<String> scenarios = new ArrayList<>();

  @Option(
      names = "--sizes",
      split = ",",
      paramLabel = "SIZE",
      converter = Converters.Size.class,
      defaultValue = "1k,16k,256k,4m",
      description = "Block sizes. cold and latency use the smallest.")
  public Set<Integer> sizes = new LinkedHashSet<>();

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
  Duration duration = Duration.ZERO;

  @Option(
      names = "--warm-up",
      paramLabel = "TIME",
      converter = Converters.Time.class,
      defaultValue = "3s",
      description = "For each path and size; four times this for a scenario's first size.")
  public Duration warmUp = Duration.ZERO;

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
      description = "Servers in the parallel scenario. By default 2, or all of a peer list.")
  public @Nullable Integer peers;

  @Option(names = "--csv", paramLabel = "FILE", description = "Writes the figures there too.")
  public @Nullable Path csv;

  /** The scenarios that were named, or else all of {@code possible}. */
  public List<Scenario> scenarios(List<Scenario> possible) {
    Scenario[] choices = possible.toArray(Scenario[]::new);
    try {
      return scenarios.isEmpty()
          ? possible
          : scenarios.stream().map(name -> Converters.oneOf(choices, name)).distinct().toList();
    } catch (TypeConversionException e) {
      throw new Mistake("Invalid value for option '--scenarios': " + e.getMessage());
    }
  }
}
