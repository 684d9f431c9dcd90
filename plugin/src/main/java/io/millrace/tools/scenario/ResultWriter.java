package io.millrace.tools.scenario;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.FileWriter;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;
import org.jspecify.annotations.Nullable;

/** Writes figures as they come, to a table and a CSV, so that a run that is stopped keeps them. */
public final class ResultWriter implements Closeable {
  /** The path that the others are compared with, where it runs. */
  private static final String BASELINE = "netty";

  private static final String ROW = "%-10s %9s %-21s %-7s %9s %-5s %19s %8s  %s%n";
  private static final CSVFormat CSV =
      CSVFormat.DEFAULT
          .builder()
          .setRecordSeparator('\n')
          .setHeader(
              "scenario",
              "block_bytes",
              "path",
              "mb_per_s",
              "measure",
              "unit",
              "median",
              "min",
              "max",
              "samples",
              "ratio_to_netty",
              "transport")
          .build();

  private final CSVPrinter csv;

  /** With no baseline, the table leaves the column of ratios blank. */
  public ResultWriter(@Nullable Path csvFile, boolean withBaseline) throws IOException {
    this.csv =
        CSV.print(csvFile == null ? Writer.nullWriter() : new FileWriter(csvFile.toFile(), UTF_8));
    System.out.printf(
        ROW,
        "scenario",
        "block",
        "measure",
        "path",
        "median",
        "unit",
        "min to max",
        withBaseline ? "vs " + BASELINE : "",
        "transport");
  }

  void add(String scenario, int blockBytes, List<Figure> figures) throws IOException {
    for (Figure figure : figures) {
      Measure measure = figure.measure();
      String median = decimal(figure.median());
      String min = decimal(figure.min());
      String max = decimal(figure.max());
      String ratio = ratioToNetty(figure, figures);
      System.out.printf(
          ROW,
          scenario,
          blockBytes,
          measure.name(),
          figure.path(),
          median,
          measure.unit(),
          min + " to " + max,
          ratio.isEmpty() ? "" : ratio + "x",
          figure.transport());
      csv.printRecord(
          scenario,
          blockBytes,
          figure.path(),
          measure.equals(Measure.THROUGHPUT) ? median : "",
          measure.name(),
          measure.unit(),
          median,
          min,
          max,
          figure.samples().size(),
          ratio,
          figure.transport());
    }
    csv.flush();
  }

  void skip(String scenario, int blockBytes, String why) {
    System.out.printf("%-10s %9s not run: %s%n", scenario, blockBytes, why);
  }

  @Override
  public void close() throws IOException {
    csv.close();
  }

  private static String ratioToNetty(Figure figure, List<Figure> figures) {
    return figures.stream()
        .filter(other -> other.path().equals(BASELINE) && other.measure().equals(figure.measure()))
        .flatMapToDouble(netty -> figure.ratioTo(netty).stream())
        .mapToObj(ResultWriter::decimal)
        .findAny()
        .orElse("");
  }

  private static String decimal(double value) {
    return String.format(Locale.ROOT, value < 100 ? "%.2f" : "%.0f", value);
  }
}
