package io.millrace.bench.jobs;

import io.millrace.tools.options.Converters;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Option;

/** The options that say where drivers run, and how. The command line fills them in. */
final class ClusterOptions {
  @Option(
      names = "--master",
      paramLabel = "URL",
      defaultValue = "local-cluster[2,1,2048]",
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

  void check() {
    Checks.requireSettings(conf);
  }

  Driver.Setup setup(
      Variant variant,
      List<Path> firstJars,
      Map<String, String> tuning,
      boolean readHostLocalDisk) {
    Map<String, String> settings = new HashMap<>();
    settings.put("spark.master", master);
    settings.put("spark.app.name", "millrace-bench-" + variant);
    settings.put("spark.ui.enabled", "false");
    settings.put("spark.executor.memory", "2g");
    settings.put("spark.executor.metrics.pollingInterval", "250ms");
    settings.put("spark.executor.extraClassPath", Jvm.classPathWithoutSpark(firstJars));
    settings.put(
        "spark.executor.extraJavaOptions",
        "-Dlog4j2.configurationFile=classpath:io/millrace/bench/log4j2.properties");
    if (master.startsWith("local")) {
      // Not the setting "devices", which would ask for UCX.
      settings.put("spark.executorEnv.UCX_NET_DEVICES", "lo");
    }
    settings.putAll(conf);
    settings.putAll(variant.settings(tuning));
    settings.put("spark.shuffle.readHostLocalDisk", Boolean.toString(readHostLocalDisk));
    return new Driver.Setup(settings, executors);
  }
}
