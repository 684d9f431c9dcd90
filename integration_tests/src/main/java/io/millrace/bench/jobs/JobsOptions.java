package io.millrace.bench.jobs;

import io.millrace.config.Settings;
import io.millrace.tools.options.Converters;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options of {@code ci/bench jobs}. The command line fills them in. */
final class JobsOptions {
  private static final String LOCAL_MASTER = "local-cluster[2,1,2048]";

  @Spec(Spec.Target.MIXEE)
  CommandSpec command;

  @Option(
      names = "--workloads",
      split = ",",
      paramLabel = "NAME",
      converter = ToWorkload.class,
      showDefaultValue = Visibility.NEVER,
      description = "Any of ${COMPLETION-CANDIDATES}. By default, all up to tpch.")
  List<Workload> workloads = List.copyOf(EnumSet.range(Workload.SMALL_BLOCKS, Workload.TPCH));

  @Option(
      names = "--variants",
      split = ",",
      paramLabel = "NAME",
      converter = ToVariant.class,
      defaultValue = "stock,tuned,uncompressed,millrace",
      description = "Any of ${COMPLETION-CANDIDATES}.")
  Set<Variant> variants;

  @Option(
      names = "--host-local",
      split = ",",
      arity = "1",
      paramLabel = "BOOLEAN",
      defaultValue = "false,true",
      description = "The values of spark.shuffle.readHostLocalDisk to measure with.")
  Set<Boolean> hostLocal;

  @Option(
      names = "--rounds",
      paramLabel = "N",
      converter = Converters.Count.class,
      defaultValue = "5",
      description = "The samples behind each figure.")
  int rounds;

  @Option(
      names = "--warm-ups",
      paramLabel = "N",
      defaultValue = "1",
      description =
          "The rounds of each workload that come first and are not counted. The first workload has"
              + " four times as many, unless it is tpch.")
  int warmUps;

  @Option(
      names = "--scale",
      paramLabel = "FACTOR",
      defaultValue = "1",
      description = "Multiplies the number of rows, from 0.01 to 1000. TPC-H's scale factor.")
  double scale;

  @Option(
      names = "--master",
      paramLabel = "URL",
      defaultValue = LOCAL_MASTER,
      description = "The cluster. It must have room for all variants at once.")
  String master;

  @Option(
      names = "--executors",
      paramLabel = "N",
      converter = Converters.Count.class,
      defaultValue = "2",
      description = "The executors that each variant waits for.")
  int executors;

  @Option(
      names = "--conf",
      paramLabel = "KEY=VALUE",
      showDefaultValue = Visibility.NEVER,
      description = "A spark.* setting for all variants.")
  Map<String, String> conf = new HashMap<>();

  @Option(
      names = "--tune",
      split = ",",
      paramLabel = "KEY=VALUE",
      defaultValue =
          "spark.shuffle.sort.bypassMergeThreshold=16,spark.shuffle.file.buffer=256k,spark.io.compression.lz4.blockSize=8k",
      description = "The settings of the variants 'tuned' and 'uncompressed'.")
  Map<String, String> tuning;

  @Option(
      names = "--data",
      paramLabel = "DIRECTORY",
      defaultValue = "${env:MILLRACE_CACHE:-${sys:user.home}/.cache/millrace}",
      description = "Where TPC-H's tables are kept: a path or URI that all executors can read.")
  String data;

  @Option(
      names = "--other-jar",
      paramLabel = "FILE",
      description = "The jar of the variant 'other-jar', at the same path on all hosts.")
  @Nullable Path otherJar;

  @Option(names = "--csv", paramLabel = "FILE", description = "Writes the figures there too.")
  @Nullable Path csv;

  /** A mistyped setting is refused: it would spoil a comparison. */
  void check() {
    require(scale >= 0.01 && scale <= 1000, "--scale must be from 0.01 to 1000.");
    require(warmUps >= 0, "--warm-ups must be 0 or more.");
    require(
        variants.contains(Variant.OTHER_JAR) == (otherJar != null),
        "--other-jar and the variant 'other-jar' go together.");
    require(
        otherJar == null || Files.isRegularFile(otherJar), "There is no file " + otherJar + ".");
    for (Map<String, String> settings : List.of(conf, tuning)) {
      settings
          .keySet()
          .forEach(
              key ->
                  require(key.startsWith("spark."), "'" + key + "' does not start with 'spark.'."));
      try {
        Settings.of(settings).warnings().forEach(warning -> require(false, warning));
      } catch (IllegalArgumentException e) {
        require(false, e.getMessage());
      }
    }
  }

  @Nullable String tpchDirectory() {
    return workloads.contains(Workload.TPCH) ? data + "/tpch-" + scale : null;
  }

  /** What comes before this build on a variant's class paths. */
  List<Path> firstJars(Variant variant) {
    return variant == Variant.OTHER_JAR && otherJar != null
        ? List.of(otherJar.toAbsolutePath())
        : List.of();
  }

  Driver.Setup setup(Variant variant, boolean readHostLocalDisk) {
    Map<String, String> settings = new HashMap<>();
    settings.put("spark.master", master);
    settings.put("spark.app.name", "millrace-bench-" + variant);
    settings.put("spark.ui.enabled", "false");
    settings.put("spark.executor.memory", "2g");
    settings.put("spark.executor.metrics.pollingInterval", "250ms");
    settings.put("spark.executor.extraClassPath", Jvm.classPathWithoutSpark(firstJars(variant)));
    settings.put(
        "spark.executor.extraJavaOptions",
        "-Dlog4j2.configurationFile=classpath:io/millrace/bench/log4j2.properties");
    if (master.startsWith("local")) {
      settings.put(Settings.DEVICES.key(), "lo");
    }
    settings.putAll(conf);
    settings.putAll(variant.settings(tuning));
    settings.put("spark.shuffle.readHostLocalDisk", Boolean.toString(readHostLocalDisk));
    return new Driver.Setup(settings, executors, tpchDirectory());
  }

  private void require(boolean holds, String message) {
    if (!holds) {
      throw new ParameterException(command.commandLine(), message);
    }
  }

  static final class ToWorkload implements ITypeConverter<Workload> {
    @Override
    public Workload convert(String text) {
      return Converters.oneOf(Workload.values(), text);
    }
  }

  static final class ToVariant implements ITypeConverter<Variant> {
    @Override
    public Variant convert(String text) {
      return Converters.oneOf(Variant.values(), text);
    }
  }
}
