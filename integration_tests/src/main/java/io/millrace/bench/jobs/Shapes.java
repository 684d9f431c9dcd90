package io.millrace.bench.jobs;

import static org.apache.spark.sql.functions.col;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import scala.Tuple2;

/** Jobs whose rows are the hardest for Millrace to gain on. */
final class Shapes {
  /** A map makes its rows once and repeats them, so that the shuffle is most of the job. */
  private static final int REPEATS = 16;

  private Shapes() {}

  static String wideStrings(SparkSession spark, long rows) {
    return repartition(spark, rows, each(300, "concat('value ', pmod(hash(id, #), 20 + # * #))"));
  }

  static String wideDoubles(SparkSession spark, long rows) {
    return repartition(spark, rows, each(1000, "xxhash64(id, #) / 1e18"));
  }

  static String nested(SparkSession spark, long rows) {
    String some = "sequence(0, pmod(hash(id), 6))";
    String item = "struct(pmod(hash(id, i), 1000), concat('item ', pmod(hash(i, id), 300)))";
    String tag = "struct(concat('tag', i), hash(id, i) / 100)";
    return repartition(
        spark,
        rows,
        Stream.of(
            "transform(%s, i -> %s)".formatted(some, item),
            "map_from_entries(transform(%s, i -> %s))".formatted(some, tag)));
  }

  static String embeddings(SparkSession spark, long rows) {
    return repartition(
        spark, rows, Stream.of("transform(sequence(1, 768), i -> float(hash(id, i) / 2e9))"));
  }

  /** Both sides have each key, of 25 bytes, once. */
  static String stringJoin(SparkSession spark, long rows) {
    String key =
        "concat('k', lpad(hex(xxhash64(id)), 16, '0'), lpad(hex(hash(id) & 2147483647), 8, '0'))";
    Dataset<Row> left = spark.range(0, rows, 1, 8).selectExpr(key + " as key", "id");
    return Answers.ofAll(left.join(left.selectExpr("key", "id % 7 as mark").hint("merge"), "key"));
  }

  /** Strings under 400 keys, grouped in 50 partitions. */
  static String largeGroups(SparkSession spark, long rows) {
    JavaRDD<Object> ids = spark.sparkContext().range(0, rows, 1, 4).toJavaRDD();
    return Answers.ofAll(
        ids.mapToPair(id -> new Tuple2<>((Long) id % 400, "value " + id))
            .groupByKey(50)
            .flatMap(group -> group._2().iterator()));
  }

  private static Stream<String> each(int columns, String expression) {
    return IntStream.range(0, columns).mapToObj(i -> expression.replace("#", "" + i));
  }

  private static String repartition(SparkSession spark, long rows, Stream<String> values) {
    String[] columns = Stream.concat(Stream.of("id"), values).toArray(String[]::new);
    Dataset<Row> distinct = spark.range(0, rows / REPEATS, 1, 4).selectExpr(columns);
    JavaRDD<InternalRow> all =
        distinct.queryExecution().toRdd().toJavaRDD().mapPartitions(Shapes::repeated);
    return Answers.ofAll(
        spark
            .internalCreateDataFrame(all.rdd(), distinct.schema(), false)
            .repartition(16, col("id"))
            .queryExecution()
            .toRdd()
            .toJavaRDD());
  }

  /** With a new id each time. A repeat is too far from the last for a codec to see. */
  private static Iterator<InternalRow> repeated(Iterator<InternalRow> distinct) {
    List<InternalRow> rows = new ArrayList<>();
    distinct.forEachRemaining(row -> rows.add(row.copy()));
    return IntStream.range(0, REPEATS * rows.size())
        .mapToObj(
            i -> {
              InternalRow row = rows.get(i % rows.size());
              row.setLong(0, row.getLong(0) + (1L << 32));
              return row;
            })
        .iterator();
  }
}
