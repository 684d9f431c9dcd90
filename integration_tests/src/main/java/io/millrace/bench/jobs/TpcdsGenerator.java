package io.millrace.bench.jobs;

import io.trino.tpcds.Results;
import io.trino.tpcds.Session;
import io.trino.tpcds.Table;
import io.trino.tpcds.column.Column;
import io.trino.tpcds.column.ColumnType;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Writes TPC-DS's tables as Parquet. Its arguments are the directory and the scale factor. */
final class TpcdsGenerator {
  /** The generator does not split a small table, and one file would be one map task. */
  private static final int ROWS_PER_FILE = 250_000;

  private TpcdsGenerator() {}

  public static void main(String[] arguments) {
    double scale = Double.parseDouble(arguments[1]);
    int parts = (int) Math.ceil(scale);
    try (SparkSession spark = GeneratedTables.session()) {
      for (String name : Tpcds.TABLES) {
        Table table = Table.getTable(name);
        JavaRDD<Row> rows =
            JavaSparkContext.fromSparkContext(spark.sparkContext())
                .parallelize(IntStream.rangeClosed(1, parts).boxed().toList(), parts)
                .flatMap(part -> rows(table, scale, part, parts));
        spark
            .createDataFrame(rows, schema(table))
            // Its name in Spark's text of q30.
            .withColumnRenamed("c_last_review_date_sk", "c_last_review_date")
            .write()
            .mode("overwrite")
            .option("maxRecordsPerFile", ROWS_PER_FILE)
            .parquet(arguments[0] + "/" + name);
      }
    }
  }

  private static Iterator<Row> rows(Table table, double scale, int part, int parts) {
    Session session =
        Session.getDefaultSession()
            .withScale(scale)
            .withTable(table)
            .withParallelism(parts)
            .withChunkNumber(part);
    Column[] columns = table.getColumns();
    return IteratorUtils.transformedIterator(
        Results.constructResults(table, session).iterator(),
        rowAndChildren -> row(columns, rowAndChildren.get(0)));
  }

  private static Row row(Column[] columns, List<@Nullable String> texts) {
    return RowFactory.create(
        Arrays.stream(columns).map(c -> value(c.getType(), texts.get(c.getPosition()))).toArray());
  }

  private static StructType schema(Table table) {
    StructType schema = new StructType();
    for (Column column : table.getColumns()) {
      ColumnType type = column.getType();
      String sql =
          switch (type.getBase()) {
            case IDENTIFIER, INTEGER -> "int";
            case DATE -> "date";
            case DECIMAL ->
                "decimal(%d,%d)"
                    .formatted(type.getPrecision().orElseThrow(), type.getScale().orElseThrow());
            case CHAR, VARCHAR, TIME -> "string";
          };
      schema = schema.add(column.getName(), sql);
    }
    return schema;
  }

  private static @Nullable Object value(ColumnType type, @Nullable String text) {
    if (text == null) {
      return null;
    }
    return switch (type.getBase()) {
      case IDENTIFIER, INTEGER -> Integer.valueOf(text);
      case DATE -> LocalDate.parse(text);
      case DECIMAL -> new BigDecimal(text);
      case CHAR, VARCHAR, TIME -> text;
    };
  }
}
