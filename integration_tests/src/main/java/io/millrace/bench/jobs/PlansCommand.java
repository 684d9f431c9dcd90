package io.millrace.bench.jobs;

import static io.millrace.bench.jobs.Checks.require;

import io.millrace.bench.plans.Comparison;
import io.millrace.bench.plans.PlansReport;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Checks that Millrace changes neither the answers nor the plans of TPC-DS. */
@Command(
    name = "plans",
    description =
        "Runs TPC-DS's queries on stock Spark and on Millrace. Fails unless answers and join"
            + " strategies are equal, and each stage's tasks are within a quarter of stock Spark's.",
    sortOptions = false,
    showDefaultValues = true,
    abbreviateSynopsis = true,
    footer = {
      "",
      "Examples:",
      "  ci/bench plans",
      "  ci/bench plans --queries q14,q64 --conf spark.sql.adaptive.advisoryPartitionSizeInBytes=256k"
    })
public final class PlansCommand implements Callable<Integer> {
  @Option(
      names = "--queries",
      split = ",",
      paramLabel = "NAME",
      showDefaultValue = Visibility.NEVER,
      description = "Such as q3, 7 or q14a. By default, all.")
  List<String> names = Tpcds.QUERIES;

  @Option(
      names = "--reruns",
      paramLabel = "N",
      defaultValue = "3",
      description = "How often stock Spark may run a query again, if the plans differ.")
  int reruns;

  @Mixin DataOptions data = new DataOptions();
  @Mixin ClusterOptions cluster = new ClusterOptions();

  @Override
  public Integer call() throws IOException, InterruptedException {
    List<String> queries = names.stream().flatMap(name -> texts(name).stream()).distinct().toList();
    require(!queries.isEmpty(), "--queries names no query.");
    require(reruns >= 0, "--reruns must be 0 or more.");
    cluster.check();
    Inputs inputs = data.inputs(null);
    inputs.provide(Workload.TPCDS);
    List<DriverProcess> drivers = new ArrayList<>();
    try {
      DriverProcess stock = start(Variant.STOCK, drivers);
      DriverProcess millrace = start(Variant.MILLRACE, drivers);
      PlansReport report = new PlansReport(System.out);
      for (String query : queries) {
        Job job = new Job(Workload.TPCDS, query, inputs);
        report.add(
            query,
            Comparison.of(
                withoutTies -> stock.inspect(job, withoutTies),
                withoutTies -> millrace.inspect(job, withoutTies),
                reruns));
      }
      return report.finish() ? ExitCode.OK : ExitCode.SOFTWARE;
    } finally {
      for (DriverProcess driver : drivers) {
        driver.stop();
      }
    }
  }

  private DriverProcess start(Variant variant, List<DriverProcess> started) throws IOException {
    DriverProcess driver =
        new DriverProcess(variant, List.of(), cluster.setup(variant, List.of(), Map.of(), false));
    started.add(driver);
    driver.awaitStart();
    return driver;
  }

  private static List<String> texts(String name) {
    String query = "q" + name.strip().toLowerCase(Locale.ROOT).replaceFirst("^q", "");
    List<String> texts =
        Tpcds.QUERIES.stream().filter(List.of(query, query + "a", query + "b")::contains).toList();
    require(!texts.isEmpty(), "'" + name + "' is not a query of TPC-DS, which has q1 to q99.");
    return texts;
  }
}
