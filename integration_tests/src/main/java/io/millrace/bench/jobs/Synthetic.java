package io.millrace.bench.jobs;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.udf;

import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.serializer.Serializer;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.hash.Murmur3_x86_32;
import scala.Tuple2;

/** Jobs that make their own rows, so that most of their time is the shuffle's. */
final class Synthetic {
  private Synthetic() {}

  /** Rows of two longs, eight to a key. */
  static String repartition(SparkSession spark, long rows, int maps, int partitions) {
    return Answers.ofAll(
        spark
            .range(0, rows, 1, maps)
            .selectExpr("pmod(xxhash64(id), " + (rows / 8 + 1) + ") as key", "id")
            .repartition(partitions, col("key"))
            .groupBy("key")
            .sum("id"));
  }

  /** Rows of nine longs that do not compress. */
  static String wideRows(SparkSession spark, long rows) {
    return Answers.ofAll(wide(spark, rows).repartition(8, col("c0")));
  }

  /** The same rows, half of them under one key. */
  static String skew(SparkSession spark, long rows) {
    return Answers.ofAll(wide(spark, rows).repartition(200, expr("greatest(c0, 0)")));
  }

  /** Rows of 36 MB that do not compress. */
  static String hugeRows(SparkSession spark, long rows) {
    UDF1<Long, byte[]> noise =
        id -> {
          byte[] bytes = new byte[36_000_000];
          new SplittableRandom(id).nextBytes(bytes);
          return bytes;
        };
    // Or the optimizer would make the bytes after the shuffle.
    Column bytes = udf(noise, DataTypes.BinaryType).asNondeterministic().apply(col("id"));
    return spark
        .range(0, rows, 1, 2)
        .withColumn("bytes", bytes)
        .repartition(8, col("id"))
        .selectExpr("count(*)", "sum(crc32(bytes))")
        .collectAsList()
        .toString();
  }

  /** Pairs of longs, three to a key. It is {@code reduceByKey} with the serializer named. */
  static String reduce(SparkSession spark, long rows, Serializer serializer) {
    int tasks = 300;
    long keys = rows / 3 + 1;
    JavaRDD<Object> ids = spark.sparkContext().range(0, rows, 1, tasks).toJavaRDD();
    return ids.mapToPair(id -> new Tuple2<>(Math.floorMod((long) mix((Long) id), keys), (Long) id))
        .combineByKey(id -> id, Long::sum, Long::sum, new HashPartitioner(tasks), true, serializer)
        .map(pair -> (long) mix(pair._1() * 31 + pair._2()))
        .fold(0L, Long::sum)
        .toString();
  }

  private static Dataset<Row> wide(SparkSession spark, long rows) {
    String[] columns =
        IntStream.range(0, 9)
            .mapToObj(i -> "xxhash64(id, " + i + ") as c" + i)
            .toArray(String[]::new);
    return spark.range(0, rows, 1, 8).selectExpr(columns);
  }

  private static int mix(long value) {
    return Murmur3_x86_32.hashLong(value, 0);
  }
}
