package io.millrace.bench.jobs;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;

/**
 * A directory of Parquet tables that are generated once.
 *
 * @param generator a main class, which writes the tables in their order
 */
record GeneratedTables(
    String name, Class<?> generator, List<String> tables, String directory, double scaleFactor) {

  /** Generates them if need be, in a process that has the Guava that the generators need. */
  void provide() throws IOException, InterruptedException {
    var mark =
        new org.apache.hadoop.fs.Path(directory, tables.get(tables.size() - 1) + "/_SUCCESS");
    if (mark.getFileSystem(new Configuration()).exists(mark)) {
      return;
    }
    System.err.println("Generating " + name + "'s tables in " + directory);
    Path guava = Jvm.ownClasses().resolveSibling("table-generator").resolve("*");
    Process process =
        Jvm.command(List.of(guava), generator, List.of(directory, Double.toString(scaleFactor)))
            .inheritIO()
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroy));
    if (process.waitFor() != 0) {
      throw new IOException("Could not generate " + name + "'s tables in " + directory + ".");
    }
  }

  void open(SparkSession spark) {
    tables.forEach(
        table -> spark.read().parquet(directory + "/" + table).createOrReplaceTempView(table));
  }

  /** For a generator. */
  static SparkSession session() {
    return SparkSession.builder()
        .master("local[*]")
        .config("spark.ui.enabled", false)
        .config("spark.sql.datetime.java8API.enabled", true)
        .getOrCreate();
  }
}
