package io.millrace.bench.jobs;

import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.math.BigDecimal;
import java.time.LocalDate;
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

/** Writes TPC-H's tables as Parquet. Its arguments are the directory and the scale factor. */
final class TpchGenerator {
  private static final List<String> SINGLE_FILE = List.of("region", "nation", "supplier");

  private TpchGenerator() {}

  public static void main(String[] arguments) {
    double scale = Double.parseDouble(arguments[1]);
    try (SparkSession spark = GeneratedTables.session()) {
      for (String table : Tpch.TABLES) {
        int parts = SINGLE_FILE.contains(table) ? 1 : (int) Math.ceil(4 * scale);
        JavaRDD<Row> rows =
            JavaSparkContext.fromSparkContext(spark.sparkContext())
                .parallelize(IntStream.rangeClosed(1, parts).boxed().toList(), parts)
                .flatMap(part -> rows(TpchTable.getTable(table), scale, part, parts));
        spark
            .createDataFrame(rows, schema(TpchTable.getTable(table)))
            .write()
            .mode("overwrite")
            .parquet(arguments[0] + "/" + table);
      }
    }
  }

  private static <E extends TpchEntity> Iterator<Row> rows(
      TpchTable<E> table, double scale, int part, int parts) {
    return IteratorUtils.transformedIterator(
        table.createGenerator(scale, part, parts).iterator(),
        row -> RowFactory.create(table.getColumns().stream().map(c -> value(c, row)).toArray()));
  }

  /** Money is decimal, so that a sum does not depend on the order of its rows. */
  private static StructType schema(TpchTable<?> table) {
    StructType schema = new StructType();
    for (TpchColumn<?> column : table.getColumns()) {
      String type =
          switch (column.getType().getBase()) {
            case IDENTIFIER -> "bigint";
            case INTEGER -> "int";
            case DATE -> "date";
            case DOUBLE -> "decimal(12,2)";
            case VARCHAR -> "string";
          };
      schema = schema.add(column.getColumnName(), type);
    }
    return schema;
  }

  private static <E extends TpchEntity> Object value(TpchColumn<E> column, E row) {
    return switch (column.getType().getBase()) {
      case IDENTIFIER -> column.getIdentifier(row);
      case INTEGER -> column.getInteger(row);
      case DATE -> LocalDate.ofEpochDay(column.getDate(row));
      case DOUBLE -> BigDecimal.valueOf(Math.round(column.getDouble(row) * 100), 2);
      case VARCHAR -> column.getString(row);
    };
  }
}
