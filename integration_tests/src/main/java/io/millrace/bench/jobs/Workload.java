package io.millrace.bench.jobs;

import java.util.List;
import java.util.Locale;
import java.util.Map;

/** What is measured. A workload is one job, or several whose times add up. */
enum Workload {
  SMALL_BLOCKS,
  SQL_DEFAULT,
  BIG_BLOCKS,
  RDD_REDUCE_KRYO,
  RDD_REDUCE_JAVA,
  SORT,
  TPCH,
  TPCDS,
  LINEITEM,
  LATEST_ROW,
  KEYS_JOIN,
  URL_JOIN,
  SESSIONS,
  ORDER_BY,
  SORTED_WRITE,
  DELTA_MERGE,
  TABLE,
  PIPELINE,
  MANY_PARTITIONS,
  SKEW,
  HUGE_ROWS,
  WIDE_STRINGS,
  WIDE_DOUBLES,
  NESTED,
  EMBEDDINGS,
  STRING_JOIN,
  LARGE_GROUPS,
  DECILES,
  JOIN_CHAIN,
  CSV_EXPORT,
  DROP_DUPLICATES,
  COUNT_DISTINCT,
  CUBE,
  PIVOT,
  TEXT_SCAN,
  WORD_COUNT,
  PAGE_RANK,
  TOP_THREE,
  ANTI_JOIN,
  INTERSECT,
  MOVING_SUM,
  BASKETS,
  MEDIANS,
  JSON_INGEST,
  RECONCILE,
  SORT_BY_KEY,
  INVERTED_INDEX,
  REDUCE_1K,
  REDUCE_16K,
  REDUCE_256K,
  REDUCE_4M,
  REDUCE_LARGE_RECORDS;

  /** Whether it is one of the {@link Everyday} jobs. */
  boolean isEveryday() {
    return compareTo(LATEST_ROW) >= 0 && compareTo(DELTA_MERGE) <= 0;
  }

  List<Job> jobs(Inputs inputs) {
    List<String> queries =
        switch (this) {
          case TPCH -> Tpch.QUERIES;
          case TPCDS -> Tpcds.HEAVY_QUERIES;
          default -> List.of("");
        };
    return queries.stream().map(query -> new Job(this, query, inputs)).toList();
  }

  /** Its SQL settings, unless {@code --conf} gives others. */
  Map<String, String> settings() {
    return this == TPCDS ? Tpcds.SETTINGS : Map.of();
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
