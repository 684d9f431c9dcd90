package io.millrace.bench.jobs;

import java.util.List;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.spark.api.java.JavaRDDLike;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Short texts that depend on every column of every row. */
final class Answers {
  private Answers() {}

  /** Of rows that stay on the executors, in any order. */
  static String ofAll(Dataset<Row> rows) {
    return rows.selectExpr("count(*)", "sum(hash(*))").collectAsList().toString();
  }

  /** The same for an RDD's records. */
  static String ofAll(JavaRDDLike<?, ?> records) {
    return records.map(record -> (long) record.hashCode()).fold(0L, Long::sum).toString();
  }

  /** It depends on the rows' order, but not on where the partitions end. */
  static String inOrder(Dataset<Row> rows) {
    List<long[]> partitions =
        rows.selectExpr("xxhash64(*)")
            .queryExecution()
            .toRdd()
            .toJavaRDD()
            .mapPartitions(
                hashes -> {
                  long digest = 0;
                  long weight = 1;
                  for (; hashes.hasNext(); weight *= 31) {
                    digest = 31 * digest + hashes.next().getLong(0);
                  }
                  return List.of(new long[] {digest, weight}).iterator();
                })
            .collect();
    long digest = 0;
    for (long[] partition : partitions) {
      digest = digest * partition[1] + partition[0];
    }
    return Long.toHexString(digest);
  }

  static String ofResult(List<Row> rows) {
    List<String> lines = rows.stream().map(Row::toString).sorted().toList();
    return rows.size() + " rows, " + DigestUtils.sha256Hex(String.join("\n", lines));
  }
}
