package io.millrace.bench.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The queries of TPC-H. Their texts come with the generator's jar, in Trino's dialect. */
final class Tpch {
  static final int QUERIES = 22;
  static final List<String> TABLES =
      List.of("region", "nation", "supplier", "customer", "part", "partsupp", "orders", "lineitem");

  private Tpch() {}

  static void openTables(SparkSession spark, String directory) {
    TABLES.forEach(
        table -> spark.read().parquet(directory + "/" + table).createOrReplaceTempView(table));
  }

  static String run(SparkSession spark, int query) {
    List<Row> rows = List.of();
    for (String statement : StringUtils.split(text(query).strip(), ';')) {
      rows = spark.sql(statement).collectAsList();
    }
    List<String> lines = rows.stream().map(Row::toString).sorted().toList();
    return rows.size() + " rows, " + DigestUtils.sha256Hex(String.join("\n", lines));
  }

  private static String text(int query) {
    try {
      return IOUtils.resourceToString("/io/trino/tpch/queries/q" + query + ".sql", UTF_8)
          .replaceAll("(?m)^--.*", "")
          .replaceAll("decimal '([0-9.]+)'", "$1")
          .replace("REPLACE VIEW", "REPLACE TEMPORARY VIEW");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
