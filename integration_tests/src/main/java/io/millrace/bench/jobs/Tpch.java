package io.millrace.bench.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The queries of TPC-H. Their texts come with the generator's jar, in Trino's dialect. */
final class Tpch {
  static final List<String> QUERIES = IntStream.rangeClosed(1, 22).mapToObj(n -> "q" + n).toList();
  static final List<String> TABLES =
      List.of("region", "nation", "supplier", "customer", "part", "partsupp", "orders", "lineitem");

  private Tpch() {}

  static GeneratedTables tables(String data, double scale) {
    return new GeneratedTables(
        "TPC-H", TpchGenerator.class, TABLES, data + "/tpch-" + scale, scale);
  }

  static String run(SparkSession spark, String query) {
    List<Row> rows = List.of();
    for (String statement : StringUtils.split(text(query).strip(), ';')) {
      rows = spark.sql(statement).collectAsList();
    }
    return Answers.ofResult(rows);
  }

  private static String text(String query) {
    try {
      return IOUtils.resourceToString("/io/trino/tpch/queries/" + query + ".sql", UTF_8)
          .replaceAll("(?m)^--.*", "")
          .replaceAll("decimal '([0-9.]+)'", "$1")
          .replace("REPLACE VIEW", "REPLACE TEMPORARY VIEW");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
