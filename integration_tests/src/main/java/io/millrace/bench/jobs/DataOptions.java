package io.millrace.bench.jobs;

import static io.millrace.bench.jobs.Checks.require;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that size and place generated data. The command line fills them in. */
final class DataOptions {
  @Option(
      names = "--scale",
      paramLabel = "FACTOR",
      defaultValue = "1",
      description =
          "Multiplies the number of rows, from 0.01 to 1000. It is TPC-H's scale factor, and"
              + " TPC-DS's is 0.3 of it.")
  double scale;

  @Option(
      names = "--data",
      paramLabel = "DIRECTORY",
      defaultValue = "${env:MILLRACE_CACHE:-${sys:user.home}/.cache/millrace}",
      description = "Where generated tables are kept: a path or URI that all executors can read.")
  String data;

  Inputs inputs(@Nullable UserTable table) {
    require(scale >= 0.01 && scale <= 1000, "--scale must be from 0.01 to 1000.");
    return new Inputs(scale, data, table);
  }
}
