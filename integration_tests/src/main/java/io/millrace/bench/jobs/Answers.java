package io.millrace.bench.jobs;

import java.util.List;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Short texts that depend on every column of every row, but not on the rows' order. */
final class Answers {
  private Answers() {}

  /** Of rows that stay on the executors. */
  static String ofAll(Dataset<Row> rows) {
    return rows.selectExpr("count(*)", "sum(hash(*))").collectAsList().toString();
  }

  static String ofResult(List<Row> rows) {
    List<String> lines = rows.stream().map(Row::toString).sorted().toList();
    return rows.size() + " rows, " + DigestUtils.sha256Hex(String.join("\n", lines));
  }
}
