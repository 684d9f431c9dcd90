package io.millrace.bench.jobs;

import java.util.Arrays;
import java.util.List;
import java.util.stream.StreamSupport;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;
import scala.Tuple2;

/** Ordinary jobs that are unlike each other, to fit the estimate's weights to. */
final class Assorted {
  private static final int PARTITIONS = 8;
  private static final int LINKS = 6;
  private static final int ITERATIONS = 4;

  private Assorted() {}

  /** Ties do not matter, since nothing but the price is kept. */
  static String deciles(SparkSession spark) {
    return Answers.ofAll(
        spark.sql(
            """
            select month, l_returnflag, decile, min(price), max(price), sum(price) from (
              select *, ntile(10) over (partition by month, l_returnflag order by price) as decile
              from (
                select trunc(l_shipdate, 'month') as month, l_returnflag, l_extendedprice as price
                from lineitem))
            group by month, l_returnflag, decile"""));
  }

  /** Without the hint, tables this small would be broadcast. */
  static String joinChain(SparkSession spark) {
    return Answers.ofAll(
        spark.sql(
            """
            select /*+ merge(customer, lineitem) */ c_mktsegment, c_nationkey, o_orderpriority,
              count(*), sum(l_extendedprice), max(datediff(l_receiptdate, o_orderdate))
            from orders
            join customer on o_custkey = c_custkey
            join lineitem on o_orderkey = l_orderkey
            group by c_mktsegment, c_nationkey, o_orderpriority"""));
  }

  static Timed csvExport(SparkSession spark, OutputDirectory scratch) {
    return () -> {
      spark.table("orders").orderBy("o_clerk", "o_orderkey").write().csv(scratch.path());
      return scratch.deletedAfter(
          () -> {
            // Unlike SQL's reader, this one takes the files in the order of their names.
            var lines = spark.sparkContext().textFile(scratch.path() + "/part-*", 1);
            return Answers.inOrder(spark.createDataset(lines, Encoders.STRING()).toDF());
          });
    };
  }

  /** A fifth of the rows repeat an earlier one whole, so it does not matter which is kept. */
  static String dropDuplicates(SparkSession spark, long rows) {
    return Answers.ofAll(
        spark
            .range(0, rows, 1, PARTITIONS)
            .selectExpr("id % " + Math.max(1, rows * 4 / 5) + " as n")
            .selectExpr(
                "md5(string(n)) as event",
                "timestamp_seconds(1700000000 + n div 50) as time",
                "pmod(hash(n), 100000) as visitor",
                "elt(1 + pmod(hash(n, 1), 3), 'view', 'click', 'purchase') as action",
                "concat('/products/', pmod(hash(n, 2), 20000)) as page")
            .dropDuplicates("event"));
  }

  static String countDistinct(SparkSession spark) {
    return Answers.ofAll(
        spark.sql(
            """
            select l_shipdate, count(distinct l_partkey) from lineitem group by l_shipdate"""));
  }

  static String cube(SparkSession spark) {
    return Answers.ofAll(
        spark.sql(
            """
            select o_clerk, month, o_orderpriority, count(*), sum(o_totalprice), max(o_totalprice)
            from (select *, trunc(o_orderdate, 'month') as month from orders)
            group by cube (o_clerk, month, o_orderpriority)"""));
  }

  static String pivot(SparkSession spark) {
    return Answers.ofAll(
        spark
            .table("lineitem")
            .groupBy("l_partkey")
            .pivot(
                "l_shipmode",
                List.<Object>of("AIR", "FOB", "MAIL", "RAIL", "REG AIR", "SHIP", "TRUCK"))
            .sum("l_quantity"));
  }

  static String textScan(SparkSession spark) {
    return Answers.ofAll(
        spark.sql(
            """
            select regexp_extract(l_comment, '(furious|careful|quick|blithe|sly)ly', 1) as manner,
              l_shipinstruct, count(*), sum(length(l_comment)), sum(crc32(l_comment))
            from lineitem group by manner, l_shipinstruct"""));
  }

  static String wordCount(SparkSession spark) {
    return Answers.ofAll(
        spark
            .sql("select o_comment from orders union all select ps_comment from partsupp")
            .as(Encoders.STRING())
            .toJavaRDD()
            .flatMap(line -> Arrays.asList(line.split(" ")).iterator())
            .mapToPair(word -> new Tuple2<>(word, 1L))
            .reduceByKey(Long::sum, PARTITIONS));
  }

  /** Ranks are whole millionths, so that their sums do not depend on the order. */
  static String pageRank(SparkSession spark, long pages) {
    JavaPairRDD<Long, Iterable<Long>> links =
        spark
            .range(0, pages * LINKS, 1, PARTITIONS)
            .selectExpr("id div " + LINKS, "pmod(xxhash64(id), " + pages + ")")
            .toJavaRDD()
            .mapToPair(link -> new Tuple2<>(link.getLong(0), link.getLong(1)))
            .groupByKey(PARTITIONS)
            .cache();
    JavaPairRDD<Long, Long> ranks = links.mapValues(unused -> 1_000_000L);
    for (int i = 0; i < ITERATIONS; i++) {
      ranks =
          links
              .join(ranks, PARTITIONS)
              .values()
              .flatMapToPair(
                  page ->
                      StreamSupport.stream(page._1().spliterator(), false)
                          .map(to -> new Tuple2<>(to, page._2() / LINKS))
                          .iterator())
              .reduceByKey(Long::sum, PARTITIONS)
              .mapValues(sum -> 150_000 + sum * 85 / 100);
    }
    String answer = Answers.ofAll(ranks);
    links.unpersist(/* blocking= */ true);
    return answer;
  }
}
