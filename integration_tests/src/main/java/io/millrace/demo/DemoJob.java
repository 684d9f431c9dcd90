package io.millrace.demo;

import static org.apache.spark.sql.functions.col;

import java.util.stream.LongStream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Repartitions 2 million rows by key and adds them up. Its argument is the partitions. */
public final class DemoJob {
  private static final long ROWS = 2_000_000;
  private static final int TIMED_ROUNDS = 3;

  private DemoJob() {}

  public static void main(String[] arguments) {
    int partitions = Integer.parseInt(arguments[0]);
    try (SparkSession spark = SparkSession.builder().appName("demo").getOrCreate()) {
      String answer = round(spark, partitions);
      System.out.println("progress: warmed up");
      long[] millis = new long[TIMED_ROUNDS];
      for (int i = 0; i < TIMED_ROUNDS; i++) {
        long start = System.nanoTime();
        if (!round(spark, partitions).equals(answer)) {
          throw new IllegalStateException("The answer changed between rounds.");
        }
        millis[i] = (System.nanoTime() - start) / 1_000_000;
        System.out.printf("progress: round %d of %d took %d ms%n", i + 1, TIMED_ROUNDS, millis[i]);
      }
      System.out.println("millis: " + LongStream.of(millis).sorted().toArray()[TIMED_ROUNDS / 2]);
      System.out.println("answer: " + answer);
    }
  }

  private static String round(SparkSession spark, int partitions) {
    Row sums =
        spark
            .range(0, ROWS, 1, partitions)
            .selectExpr("id", "xxhash64(id) % 1000003 as key")
            .repartition(partitions, col("key"))
            .selectExpr("count(*)", "bit_xor(xxhash64(id, key))")
            .first();
    return "%d rows, hash %016x".formatted(sums.getLong(0), sums.getLong(1));
  }
}
