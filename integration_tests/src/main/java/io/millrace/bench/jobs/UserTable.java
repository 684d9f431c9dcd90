package io.millrace.bench.jobs;

import static org.apache.spark.sql.functions.xxhash64;

import io.millrace.tools.options.Mistake;
import java.io.IOException;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The table of {@code --table}: a file of Parquet or CSV, or a directory of them. */
record UserTable(String path, String format) {
  private static final String VIEW = "user_table";

  /** Tells the format by the first file of data. */
  static UserTable at(String path) {
    if (path.isBlank()) {
      throw new Mistake("--table needs a file or a directory.");
    }
    try {
      FileSystem files = new Path(path).getFileSystem(new Configuration());
      Path root = files.makeQualified(new Path(path));
      if (!files.exists(root)) {
        throw new Mistake("There is no file or directory " + path + ".");
      }
      for (RemoteIterator<LocatedFileStatus> all = files.listFiles(root, true); all.hasNext(); ) {
        Path file = all.next().getPath();
        if (file.getName().matches("[._].*")) {
          continue;
        }
        if (file.getName().toLowerCase(Locale.ROOT).matches(".*\\.csv(\\.gz|\\.bz2)?")) {
          return new UserTable(root.toString(), "csv");
        }
        try (FSDataInputStream input = files.open(file)) {
          if (Arrays.equals(input.readNBytes(4), ParquetFileWriter.MAGIC)) {
            return new UserTable(root.toString(), "parquet");
          }
        }
      }
    } catch (IOException e) {
      throw new Mistake("Cannot read " + path + ": " + e.getMessage());
    }
    throw new Mistake(path + " is neither Parquet nor CSV. A CSV file's name must end in .csv.");
  }

  void open(SparkSession spark) {
    spark.conf().set("spark.sql.legacy.allowHashOnMapType", true);
    Dataset<Row> rows =
        spark.read().format(format).option("header", true).option("inferSchema", true).load(path);
    // A user's names may hold dots, or repeat.
    String[] names =
        IntStream.range(0, rows.columns().length).mapToObj(i -> "c" + i).toArray(String[]::new);
    rows.toDF(names).createOrReplaceTempView(VIEW);
  }

  /** By a hash of the whole row: any one column might be constant, which flatters compression. */
  static String repartition(SparkSession spark) {
    Dataset<Row> rows = spark.table(VIEW);
    Column[] columns = Arrays.stream(rows.columns()).map(rows::col).toArray(Column[]::new);
    return Answers.ofAll(rows.repartition(xxhash64(columns)));
  }
}
