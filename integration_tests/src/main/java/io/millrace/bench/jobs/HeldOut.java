package io.millrace.bench.jobs;

import static org.apache.spark.sql.functions.col;

import java.util.Arrays;
import org.apache.spark.sql.SparkSession;
import scala.Tuple2;

/** Ordinary jobs that check the estimate. Fit nothing to them, or they no longer can. */
final class HeldOut {
  private HeldOut() {}

  static String topThree(SparkSession spark) {
    return answer(
        spark,
        """
        select * from (
          select l_partkey, l_orderkey, l_extendedprice, l_shipdate, row_number() over (
            partition by l_partkey order by l_extendedprice desc, l_orderkey, l_linenumber) as place
          from lineitem)
        where place <= 3""");
  }

  static String antiJoin(SparkSession spark) {
    return answer(
        spark,
        """
        select /*+ merge(lineitem) */ * from orders
        left anti join lineitem on o_orderkey = l_orderkey and l_receiptdate > l_commitdate""");
  }

  static String intersect(SparkSession spark) {
    return answer(
        spark,
        """
        select l_partkey, l_suppkey, l_shipmode from lineitem where l_shipdate < date '1995-06-01'
        intersect
        select l_partkey, l_suppkey, l_shipmode from lineitem where l_shipdate >= date '1995-06-01'
        """);
  }

  static String movingSum(SparkSession spark) {
    return answer(
        spark,
        """
        select o_orderkey, o_clerk, sum(o_totalprice) over (
          partition by o_clerk order by o_orderdate, o_orderkey rows 6 preceding)
        from orders""");
  }

  static String baskets(SparkSession spark) {
    return answer(
        spark,
        """
        select l_orderkey, sort_array(collect_list(l_partkey)), sum(l_quantity)
        from lineitem group by l_orderkey""");
  }

  static String medians(SparkSession spark) {
    return answer(
        spark,
        """
        select l_shipmode, year(l_shipdate) as year,
          median(datediff(l_receiptdate, l_shipdate)), percentile(l_quantity, 0.9)
        from lineitem group by l_shipmode, year""");
  }

  static String jsonIngest(SparkSession spark, long rows) {
    String fields = "device string, day int, reading struct<celsius: double, ok: boolean>";
    return Answers.ofAll(
        spark
            .range(0, rows, 1, 16)
            .selectExpr(
                """
                to_json(named_struct(
                  'device', concat('sensor-', pmod(hash(id), 50000)),
                  'day', int(id div 20000),
                  'reading', named_struct(
                    'celsius', pmod(hash(id, 1), 4000) / 100, 'ok', id % 97 > 0))) as line""")
            .selectExpr("from_json(line, '" + fields + "') as event")
            .select("event.*")
            .repartition(64, col("device")));
  }

  /** The second ledger lacks a tenth of the orders, and has another price for a seventh. */
  static String reconcile(SparkSession spark) {
    return answer(
        spark,
        """
        with ours as (
          select concat(o_clerk, '/', o_orderkey) as reference, o_orderkey, o_totalprice, o_comment
          from orders),
        theirs as (
          select reference, o_totalprice + if(o_orderkey % 7 = 0, 1, 0) as price
          from ours where o_orderkey % 10 > 0)
        select * from ours full join theirs using (reference)
        where not (o_totalprice <=> price)""");
  }

  /** The answer depends on each record's place. */
  static String sortByKey(SparkSession spark) {
    return spark
        .sql("select concat(ps_comment, ps_partkey, '/', ps_suppkey), ps_availqty from partsupp")
        .toJavaRDD()
        .mapToPair(row -> new Tuple2<>(row.getString(0), row.get(1).hashCode()))
        .sortByKey(true, 32)
        .zipWithIndex()
        .map(placed -> placed._1().hashCode() * placed._2())
        .fold(0L, Long::sum)
        .toString();
  }

  static String invertedIndex(SparkSession spark) {
    return Answers.ofAll(
        spark
            .sql("select p_name, string(p_partkey) from part")
            .toJavaRDD()
            .repartition(100)
            .flatMapToPair(
                part ->
                    Arrays.stream(part.getString(0).split(" "))
                        .map(word -> new Tuple2<>(word, part.getString(1)))
                        .iterator())
            .groupByKey(100)
            .flatMapValues(Iterable::iterator));
  }

  private static String answer(SparkSession spark, String query) {
    return Answers.ofAll(spark.sql(query));
  }
}
