package io.millrace.bench.jobs;

import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.apache.spark.serializer.JavaSerializer;
import org.apache.spark.serializer.KryoSerializer;
import org.apache.spark.sql.SparkSession;

/** What is measured. A workload is one job, or several whose times add up. */
enum Workload {
  SMALL_BLOCKS,
  SQL_DEFAULT,
  BIG_BLOCKS,
  RDD_REDUCE_KRYO,
  RDD_REDUCE_JAVA,
  SORT,
  TPCH,
  MANY_PARTITIONS,
  SKEW,
  HUGE_ROWS;

  List<Job> jobs(double scale) {
    return IntStream.rangeClosed(1, this == TPCH ? Tpch.QUERIES : 1)
        .mapToObj(number -> new Job(this, number, scale))
        .toList();
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /**
   * One timed run.
   *
   * @param scale the share of the full number of rows; the numbers of tasks do not change with it
   */
  record Job(Workload workload, int number, double scale) {

    /** Gives a text that depends on all of the job's rows, but not on their order. */
    String run(SparkSession spark) {
      var conf = spark.sparkContext().conf();
      return switch (workload) {
        case SMALL_BLOCKS -> Synthetic.repartition(spark, rows(8_000_000), 400, 400);
        case SQL_DEFAULT -> Synthetic.repartition(spark, rows(8_000_000), 100, 200);
        case BIG_BLOCKS -> Synthetic.wideRows(spark, rows(8_000_000));
        case RDD_REDUCE_KRYO -> Synthetic.reduce(spark, rows(3_000_000), new KryoSerializer(conf));
        case RDD_REDUCE_JAVA -> Synthetic.reduce(spark, rows(3_000_000), new JavaSerializer(conf));
        case SORT -> Sort.run(spark, rows(20_000_000));
        case TPCH -> Tpch.run(spark, number);
        case MANY_PARTITIONS -> Synthetic.repartition(spark, rows(8_000_000), 20, 10_000);
        case SKEW -> Synthetic.skew(spark, rows(32_000_000));
        case HUGE_ROWS -> Synthetic.hugeRows(spark, rows(64));
      };
    }

    private long rows(long full) {
      return Math.round(full * scale);
    }

    String name() {
      return workload == TPCH ? workload + "-q" + number : workload.toString();
    }
  }
}
