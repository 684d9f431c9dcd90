package io.millrace.bench.jobs;

import java.io.Closeable;
import java.io.IOException;
import java.io.PrintStream;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;
import org.apache.commons.math3.stat.descriptive.rank.Median;
import org.jspecify.annotations.Nullable;

/** Writes figures as they come, to a table and a CSV, so that a run that is stopped keeps them. */
final class JobsReport implements Closeable {
  private static final String ROW =
      "%-16s %-12s %7s %15s %8s %13s %9s %11s %7s %8s %7s %12s %9s %11s  %s%n";
  private static final CSVFormat CSV =
      CSVFormat.DEFAULT
          .builder()
          .setRecordSeparator('\n')
          .setHeader(
              "workload",
              "variant",
              "read_host_local_disk",
              "scale",
              "rounds",
              "median_s",
              "min_s",
              "max_s",
              "map_s",
              "reduce_s",
              "ratio_to_stock",
              "ratio_low",
              "ratio_high",
              "written_mb",
              "remote_mb",
              "off_heap_mb",
              "transport",
              "written_bytes",
              "bytes_ratio_to_stock",
              "link",
              "task_cpu_s",
              "task_cpu_ratio_to_stock")
          .build();

  private final PrintStream table = System.out;
  private final CSVPrinter csv;
  private final double scale;
  private final String link;
  private boolean hostLocal;

  JobsReport(@Nullable Path csvFile, double scale, @Nullable String link) throws IOException {
    this.csv = CSV.print(csvFile == null ? Writer.nullWriter() : Files.newBufferedWriter(csvFile));
    this.scale = scale;
    this.link = link == null ? "" : link;
  }

  void begin(String cluster, boolean readHostLocalDisk) {
    hostLocal = readHostLocalDisk;
    table.printf(
        "%n%s, scale %s, readHostLocalDisk=%s%s%n",
        cluster, scale, hostLocal, link.isEmpty() ? "" : ", link " + link);
    table.printf(
        ROW,
        "workload",
        "variant",
        "job s",
        "min to max",
        "vs stock",
        "95% interval",
        "write MB",
        "fewer bytes",
        "map s",
        "reduce s",
        "CPU s",
        "CPU vs stock",
        "remote MB",
        "off-heap MB",
        "transport");
  }

  /** Each variant has a sample for each round. */
  void add(String name, Map<Variant, List<Sample>> variants) throws IOException {
    List<Sample> stock = variants.get(Variant.STOCK);
    for (var entry : variants.entrySet()) {
      Variant variant = entry.getKey();
      List<Sample> samples = entry.getValue();
      Ratio ratio = ratio(variants, variant, Sample::seconds);
      String cpu = median(samples, Sample::processorSeconds);
      String lessCpu = decimal(ratio(variants, variant, Sample::processorSeconds).mean());
      String median = median(samples, Sample::seconds);
      String min = decimal(Collections.min(values(samples, Sample::seconds)));
      String max = decimal(Collections.max(values(samples, Sample::seconds)));
      String map = median(samples, Sample::mapSeconds);
      String reduce = median(samples, Sample::reduceSeconds);
      String mean = decimal(ratio.mean());
      String low = decimal(ratio.low());
      String high = decimal(ratio.high());
      double bytes = writtenBytes(samples);
      String written = decimal(bytes / 1e6);
      String fewer =
          stock == null || variant == Variant.STOCK || bytes == 0
              ? ""
              : decimal(writtenBytes(stock) / bytes);
      String remote = median(samples, sample -> sample.remoteBytes() / 1e6);
      String direct = median(samples, sample -> sample.directBytes() / 1e6);
      String transport = samples.get(samples.size() - 1).transport();
      table.printf(
          ROW,
          name,
          variant,
          median,
          min + " to " + max,
          times(mean),
          low.isEmpty() ? "" : low + " to " + high,
          written,
          times(fewer),
          map,
          reduce,
          cpu,
          times(lessCpu),
          remote,
          direct,
          transport);
      csv.printRecord(
          name,
          variant,
          hostLocal,
          scale,
          samples.size(),
          median,
          min,
          max,
          map,
          reduce,
          mean,
          low,
          high,
          written,
          remote,
          direct,
          transport,
          Math.round(bytes),
          fewer,
          link,
          cpu,
          lessCpu);
    }
    csv.flush();
  }

  @Override
  public void close() throws IOException {
    csv.close();
  }

  private static Ratio ratio(
      Map<Variant, List<Sample>> variants, Variant variant, ToDoubleFunction<Sample> measure) {
    List<Sample> stock = variants.get(Variant.STOCK);
    return stock == null || variant == Variant.STOCK
        ? new Ratio(Double.NaN, Double.NaN, Double.NaN)
        : Ratio.of(values(stock, measure), values(variants.get(variant), measure));
  }

  private static List<Double> values(List<Sample> samples, ToDoubleFunction<Sample> measure) {
    return samples.stream().map(measure::applyAsDouble).toList();
  }

  private static String median(List<Sample> samples, ToDoubleFunction<Sample> measure) {
    return decimal(new Median().evaluate(samples.stream().mapToDouble(measure).toArray()));
  }

  private static double writtenBytes(List<Sample> samples) {
    return new Median().evaluate(samples.stream().mapToDouble(Sample::writtenBytes).toArray());
  }

  private static String times(String ratio) {
    return ratio.isEmpty() ? "" : ratio + "x";
  }

  private static String decimal(double value) {
    return !Double.isFinite(value) ? "" : String.format(Locale.ROOT, "%.2f", value);
  }
}
