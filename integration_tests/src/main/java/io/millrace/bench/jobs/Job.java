package io.millrace.bench.jobs;

import static org.apache.spark.sql.functions.col;

import org.apache.spark.serializer.JavaSerializer;
import org.apache.spark.serializer.KryoSerializer;
import org.apache.spark.sql.SparkSession;

/**
 * One timed run.
 *
 * @param query empty if the workload is one job
 */
record Job(Workload workload, String query, Inputs inputs) {

  Timed setUp(SparkSession spark) {
    return switch (workload) {
      case SORTED_WRITE -> Everyday.sortedWrite(spark, new OutputDirectory(inputs.data()));
      case DELTA_MERGE -> Everyday.deltaMerge(spark, new OutputDirectory(inputs.data()));
      case CSV_EXPORT -> Assorted.csvExport(spark, new OutputDirectory(inputs.data()));
      default -> Timed.of(() -> run(spark));
    };
  }

  /** Gives a text that depends on all of the job's rows. */
  String run(SparkSession spark) {
    var conf = spark.sparkContext().conf();
    return switch (workload) {
      case SMALL_BLOCKS -> Synthetic.repartition(spark, rows(8_000_000), 400, 400);
      case SQL_DEFAULT -> Synthetic.repartition(spark, rows(8_000_000), 100, 200);
      case BIG_BLOCKS -> Synthetic.wideRows(spark, rows(8_000_000));
      case RDD_REDUCE_KRYO -> Synthetic.reduce(spark, rows(3_000_000), new KryoSerializer(conf));
      case RDD_REDUCE_JAVA -> Synthetic.reduce(spark, rows(3_000_000), new JavaSerializer(conf));
      case SORT -> Sort.run(spark, rows(20_000_000));
      case TPCH -> Tpch.run(spark, query);
      case TPCDS -> Answers.ofResult(Tpcds.query(spark, query).collectAsList());
      case LINEITEM -> Answers.ofAll(spark.table("lineitem").repartition(col("l_orderkey")));
      case LATEST_ROW -> Everyday.latestRow(spark);
      case KEYS_JOIN -> Everyday.joinOnKeys(spark);
      case URL_JOIN -> Everyday.joinOnUrl(spark);
      case SESSIONS -> Everyday.sessions(spark);
      case ORDER_BY -> Everyday.orderBy(spark);
      case SORTED_WRITE, DELTA_MERGE, CSV_EXPORT -> setUp(spark).run().get();
      case PIPELINE -> Everyday.pipeline(spark);
      case TABLE -> UserTable.repartition(spark);
      case MANY_PARTITIONS -> Synthetic.repartition(spark, rows(8_000_000), 20, 10_000);
      case SKEW -> Synthetic.skew(spark, rows(32_000_000));
      case HUGE_ROWS -> Synthetic.hugeRows(spark, rows(64));
      case WIDE_STRINGS -> Shapes.wideStrings(spark, rows(64_000));
      case WIDE_DOUBLES -> Shapes.wideDoubles(spark, rows(64_000));
      case NESTED -> Shapes.nested(spark, rows(2_000_000));
      case EMBEDDINGS -> Shapes.embeddings(spark, rows(160_000));
      case STRING_JOIN -> Shapes.stringJoin(spark, rows(1_500_000));
      case LARGE_GROUPS -> Shapes.largeGroups(spark, rows(300_000));
      case DECILES -> Assorted.deciles(spark);
      case JOIN_CHAIN -> Assorted.joinChain(spark);
      case DROP_DUPLICATES -> Assorted.dropDuplicates(spark, rows(2_000_000));
      case COUNT_DISTINCT -> Assorted.countDistinct(spark);
      case CUBE -> Assorted.cube(spark);
      case PIVOT -> Assorted.pivot(spark);
      case TEXT_SCAN -> Assorted.textScan(spark);
      case WORD_COUNT -> Assorted.wordCount(spark);
      case PAGE_RANK -> Assorted.pageRank(spark, rows(100_000));
      case TOP_THREE -> HeldOut.topThree(spark);
      case ANTI_JOIN -> HeldOut.antiJoin(spark);
      case INTERSECT -> HeldOut.intersect(spark);
      case MOVING_SUM -> HeldOut.movingSum(spark);
      case BASKETS -> HeldOut.baskets(spark);
      case MEDIANS -> HeldOut.medians(spark);
      case JSON_INGEST -> HeldOut.jsonIngest(spark, rows(1_500_000));
      case RECONCILE -> HeldOut.reconcile(spark);
      case SORT_BY_KEY -> HeldOut.sortByKey(spark);
      case INVERTED_INDEX -> HeldOut.invertedIndex(spark);
      case REDUCE_1K, REDUCE_16K, REDUCE_256K, REDUCE_4M, REDUCE_LARGE_RECORDS ->
          reduceStage(spark).run();
    };
  }

  ReduceStage reduceStage(SparkSession spark) {
    return new ReduceStage(spark, workload, inputs.scale());
  }

  private long rows(long full) {
    return Math.round(full * inputs.scale());
  }

  String name() {
    return query.isEmpty() ? workload.toString() : workload + "-" + query;
  }
}
