package io.millrace.bench.jobs;

import static io.millrace.bench.jobs.Checks.require;

import io.millrace.tools.options.Converters;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that choose workloads and their data. The command line fills them in. */
final class WorkloadOptions {
  @Option(
      names = "--workloads",
      split = ",",
      paramLabel = "NAME",
      converter = ToWorkload.class,
      showDefaultValue = Visibility.NEVER,
      description =
          "Any of ${COMPLETION-CANDIDATES}. By default all up to lineitem, or with --table only"
              + " table.")
  @Nullable List<Workload> named;

  @Option(
      names = "--table",
      paramLabel = "PATH",
      description =
          "What the workload 'table' repartitions: Parquet, or CSV with a header. A file or a"
              + " directory.")
  @Nullable String table;

  @Mixin DataOptions data = new DataOptions();

  List<Workload> chosen() {
    if (named != null) {
      return named;
    }
    return table != null
        ? List.of(Workload.TABLE)
        : List.copyOf(EnumSet.range(Workload.SMALL_BLOCKS, Workload.LINEITEM));
  }

  /** Checks the options, and generates the tables that are missing. */
  Inputs provideInputs() throws IOException, InterruptedException {
    require(
        chosen().contains(Workload.TABLE) == (table != null),
        "--table and the workload 'table' go together.");
    Inputs inputs = data.inputs(table == null ? null : UserTable.at(table));
    for (Workload workload : chosen()) {
      inputs.provide(workload);
    }
    return inputs;
  }

  static final class ToWorkload implements ITypeConverter<Workload> {
    @Override
    public Workload convert(String text) {
      return Converters.oneOf(Workload.values(), text);
    }
  }
}
