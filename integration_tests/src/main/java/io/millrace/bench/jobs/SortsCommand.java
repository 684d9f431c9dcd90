package io.millrace.bench.jobs;

import static io.millrace.bench.jobs.Checks.require;

import io.millrace.config.Settings;
import io.millrace.spark.UcxShuffleManager;
import io.millrace.tools.options.Converters;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.commons.math3.stat.descriptive.rank.Median;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;

/** Times the sort alone, with sorted runs and without. */
@Command(
    name = "sorts",
    description =
        "Sorts one partition of rows from memory, in turn by Spark's sort alone and with sorted runs,"
            + " and checks that the rows come in the same order.",
    sortOptions = false,
    showDefaultValues = true,
    abbreviateSynopsis = true)
public final class SortsCommand implements Callable<Integer> {
  @Option(
      names = "--shapes",
      split = ",",
      paramLabel = "NAME",
      converter = ToShape.class,
      showDefaultValue = Visibility.NEVER,
      description = "Any of ${COMPLETION-CANDIDATES}. By default, all.")
  List<KeyShape> shapes = List.of(KeyShape.values());

  @Option(
      names = "--rows",
      split = ",",
      paramLabel = "N",
      defaultValue = "50000,2000000",
      description = "The sizes of the partition. wide-rows has a quarter.")
  List<Integer> sizes;

  @Option(
      names = "--rounds",
      paramLabel = "N",
      converter = Converters.Count.class,
      defaultValue = "5",
      description = "The samples behind each figure. One more comes first, and is shown apart.")
  int rounds;

  @Option(
      names = "--conf",
      paramLabel = "KEY=VALUE",
      showDefaultValue = Visibility.NEVER,
      description = "A spark.* setting.")
  Map<String, String> conf = new HashMap<>();

  @Override
  public Integer call() {
    require(
        sizes.stream().allMatch(rows -> rows >= 4 && rows <= 100_000_000),
        "--rows must be from 4 to 100000000.");
    Checks.requireSettings(conf);
    SparkConf settings =
        new SparkConf()
            .setMaster("local[1]")
            .setAppName("millrace-bench-sorts")
            .set("spark.ui.enabled", "false")
            .set("spark.shuffle.manager", UcxShuffleManager.class.getName())
            .set(Settings.CARRIER.key(), "netty");
    conf.forEach(settings::set);
    try (SparkSession spark = SparkSession.builder().config(settings).getOrCreate()) {
      System.out.printf(
          "%-16s %9s %10s %12s %8s %14s %11s%n",
          "shape", "rows", "Spark ms", "Millrace ms", "ratio", "95% interval", "first round");
      for (int rows : sizes) {
        for (KeyShape shape : shapes) {
          measure(spark, shape, shape == KeyShape.WIDE_ROWS ? rows / 4 : rows);
        }
      }
    }
    return ExitCode.OK;
  }

  private void measure(SparkSession spark, KeyShape shape, int rows) {
    List<String> columns = new ArrayList<>(List.of("id", "string(hash(id, 9)) as text"));
    columns.addAll(shape.columns);
    Dataset<Row> table = spark.range(0, rows, 1, 1).selectExpr(columns.toArray(String[]::new));
    table.localCheckpoint().createOrReplaceTempView("unsorted");
    Map<Boolean, List<Double>> millis = Map.of(false, new ArrayList<>(), true, new ArrayList<>());
    List<Boolean> turns = new ArrayList<>(List.of(false, true));
    List<Long> orders = new ArrayList<>();
    for (int round = 0; round <= rounds; round++) {
      for (boolean on : turns) {
        spark.conf().set(Settings.SORT_ENABLED.key(), on);
        Pass pass = sort(spark.sql("select * from unsorted sort by " + shape.order), on);
        millis.get(on).add(pass.nanos() / 1e6);
        orders.add(pass.order());
      }
      Collections.reverse(turns);
    }
    require(orders.stream().distinct().count() == 1, shape + " came in different orders.");
    spark.sparkContext().getPersistentRDDs().values().foreach(kept -> kept.unpersist(true));
    report(shape, rows, millis.get(false), millis.get(true));
  }

  private record Pass(long nanos, long order) implements Serializable {}

  /** From asking for the first row to having the last. */
  private static Pass sort(Dataset<Row> sorted, boolean on) {
    String plan = sorted.queryExecution().executedPlan().toString();
    require(plan.contains("MillraceSortedRuns") == on, "The plan is not the one meant:\n" + plan);
    return sorted
        .queryExecution()
        .toRdd()
        .toJavaRDD()
        .mapPartitions(
            rows -> {
              long start = System.nanoTime();
              long order = 0;
              while (rows.hasNext()) {
                order = 31 * order + rows.next().getLong(0);
              }
              return List.of(new Pass(System.nanoTime() - start, order)).iterator();
            })
        .first();
  }

  private void report(KeyShape shape, int rows, List<Double> sparks, List<Double> ours) {
    Ratio ratio = Ratio.of(sparks.subList(1, rounds + 1), ours.subList(1, rounds + 1));
    System.out.printf(
        Locale.ROOT,
        "%-16s %9d %10.1f %12.1f %7.2fx %6.2f to %4.2f %10.2fx%n",
        shape,
        rows,
        median(sparks),
        median(ours),
        ratio.mean(),
        ratio.low(),
        ratio.high(),
        sparks.get(0) / ours.get(0));
  }

  private static double median(List<Double> millis) {
    return new Median().evaluate(millis.stream().skip(1).mapToDouble(each -> each).toArray());
  }

  static final class ToShape implements ITypeConverter<KeyShape> {
    @Override
    public KeyShape convert(String text) {
      return Converters.oneOf(KeyShape.values(), text);
    }
  }
}
