package io.millrace.bench.jobs;

import java.io.IOException;
import java.util.Objects;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * What the workloads read.
 *
 * @param scale the share of the full number of rows; the numbers of tasks do not change with it
 * @param data where generated tables are kept
 */
record Inputs(double scale, String data, @Nullable UserTable table) {

  /** Generates what the workload reads, unless that is there. */
  void provide(Workload workload) throws IOException, InterruptedException {
    GeneratedTables tables = generated(workload);
    if (tables != null) {
      tables.provide();
    }
  }

  void open(Workload workload, SparkSession spark) {
    GeneratedTables tables = generated(workload);
    if (tables != null) {
      tables.open(spark);
    } else if (workload == Workload.TABLE) {
      Objects.requireNonNull(table).open(spark);
    }
  }

  private @Nullable GeneratedTables generated(Workload workload) {
    return switch (workload) {
      case TPCH,
          LINEITEM,
          PIPELINE,
          DECILES,
          JOIN_CHAIN,
          CSV_EXPORT,
          COUNT_DISTINCT,
          CUBE,
          PIVOT,
          TEXT_SCAN,
          WORD_COUNT,
          TOP_THREE,
          ANTI_JOIN,
          INTERSECT,
          MOVING_SUM,
          BASKETS,
          MEDIANS,
          RECONCILE,
          SORT_BY_KEY,
          INVERTED_INDEX ->
          Tpch.tables(data, scale);
      case TPCDS -> Tpcds.tables(data, scale);
      default -> workload.isEveryday() ? Tpch.tables(data, Everyday.SCALE_FACTOR * scale) : null;
    };
  }
}
