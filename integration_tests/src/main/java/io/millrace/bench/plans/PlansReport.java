package io.millrace.bench.plans;

import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Prints a line for each query as it ends, and then the totals. */
public final class PlansReport {
  private static final String ROW = "%-6s %6s %6s %7s %9s %12s %9s %12s%n";
  private static final Comparator<Double> BY_DISTANCE =
      Comparator.comparingDouble(ratio -> Math.abs(ratio - 1));

  private final PrintStream out;
  private final Map<Finding, List<String>> queries = new EnumMap<>(Finding.class);
  private int count;
  private Figures total = new Figures(0, 0, 0, 0, 1, 0, 0);

  /** The counts are stock Spark's. */
  private record Figures(
      int rows, int joins, int stages, int parallel, double worst, long stock, long millrace) {
    Figures plus(Figures other) {
      return new Figures(
          rows + other.rows,
          joins + other.joins,
          stages + other.stages,
          parallel + other.parallel,
          BY_DISTANCE.compare(worst, other.worst) > 0 ? worst : other.worst,
          stock + other.stock,
          millrace + other.millrace);
    }
  }

  public PlansReport(PrintStream out) {
    this.out = out;
    out.printf(
        ROW,
        "query",
        "rows",
        "joins",
        "stages",
        "> 1 task",
        "worst ratio",
        "stock MB",
        "Millrace MB");
  }

  public void add(String query, Comparison comparison) {
    Outline stock = comparison.stock.outline();
    Figures figures =
        new Figures(
            comparison.stock.answer().lines().size(),
            stock.joins().size(),
            stock.distinctStages(),
            stock.parallelStages(),
            comparison.ours.outline().taskRatios(stock).boxed().max(BY_DISTANCE).orElse(1.0),
            comparison.stock.writtenBytes(),
            comparison.ours.writtenBytes());
    print(query, figures);
    total = total.plus(figures);
    count++;
    comparison.findings.forEach(
        (finding, details) -> {
          out.println("  " + finding);
          details.forEach(detail -> out.println("    " + detail));
          queries.computeIfAbsent(finding, unused -> new ArrayList<>()).add(query);
        });
  }

  /** Says whether all queries passed. */
  public boolean finish() {
    print("all", total);
    long noted = queries.values().stream().flatMap(List::stream).distinct().count();
    out.printf(
        "%n%d of %d queries agree at once. Bytes written, stock Spark's over Millrace's: %sx.%n",
        count - noted, count, decimal((double) total.stock() / total.millrace()));
    queries.forEach((finding, names) -> out.println(finding + ": " + String.join(",", names)));
    return queries.keySet().stream().noneMatch(finding -> finding.fails);
  }

  private void print(String name, Figures figures) {
    out.printf(
        ROW,
        name,
        figures.rows(),
        figures.joins(),
        figures.stages(),
        figures.parallel(),
        decimal(figures.worst()),
        decimal(figures.stock() / 1e6),
        decimal(figures.millrace() / 1e6));
  }

  private static String decimal(double value) {
    return String.format(Locale.ROOT, "%.2f", value);
  }
}
