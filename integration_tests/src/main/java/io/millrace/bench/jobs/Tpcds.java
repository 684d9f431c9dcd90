package io.millrace.bench.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The queries of TPC-DS. The build takes their texts from spark-sql's test jar. */
final class Tpcds {
  /** Those that the workload runs, which shuffle much. */
  static final List<String> HEAVY_QUERIES =
      IntStream.of(4, 11, 17, 25, 29, 38, 50, 51, 64, 67, 74, 78, 87, 93, 95, 97)
          .mapToObj(n -> "q" + n)
          .toList();

  /** Four of the 99 have two texts. */
  static final List<String> QUERIES =
      IntStream.rangeClosed(1, 99)
          .boxed()
          .flatMap(
              n ->
                  Set.of(14, 23, 24, 39).contains(n)
                      ? Stream.of("q" + n + "a", "q" + n + "b")
                      : Stream.of("q" + n))
          .toList();

  /** With Spark's own threshold, tables this small would be broadcast instead of shuffled. */
  static final Map<String, String> SETTINGS =
      Map.of("spark.sql.autoBroadcastJoinThreshold", "1m", "spark.sql.shuffle.partitions", "50");

  static final List<String> TABLES =
      List.of(
          ("call_center catalog_page catalog_returns catalog_sales customer customer_address"
                  + " customer_demographics date_dim household_demographics income_band inventory"
                  + " item promotion reason ship_mode store store_returns store_sales time_dim"
                  + " warehouse web_page web_returns web_sales web_site")
              .split(" "));

  private static final Pattern LAST_ORDER =
      Pattern.compile("(?is)(ORDER\\s+BY(?!.*\\bFROM\\b).*)(LIMIT\\s+\\d+\\s*)$");

  private Tpcds() {}

  /** The scale factor is 0.3 of the scale, in hundredths, of which the generator needs one. */
  static GeneratedTables tables(String data, double scale) {
    double factor = Math.max(1, Math.round(30 * scale)) / 100.0;
    return new GeneratedTables(
        "TPC-DS", TpcdsGenerator.class, TABLES, data + "/tpcds-" + factor, factor);
  }

  static Dataset<Row> query(SparkSession spark, String query) {
    return spark.sql(text(query));
  }

  /** Sorts by every column after the query's own keys, so that its LIMIT has no rows to choose. */
  static Dataset<Row> queryWithoutTies(SparkSession spark, String query) {
    String positions =
        IntStream.rangeClosed(1, query(spark, query).columns().length)
            .mapToObj(position -> ", " + position)
            .collect(Collectors.joining());
    return spark.sql(LAST_ORDER.matcher(text(query)).replaceFirst("$1" + positions + " $2"));
  }

  private static String text(String query) {
    try {
      return IOUtils.resourceToString("/tpcds/" + query + ".sql", UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
