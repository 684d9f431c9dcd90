package io.millrace.tools.gain;

import io.millrace.log.Text;
import io.millrace.tools.gain.Comparison.Figures;
import io.millrace.tools.gain.Comparison.Side;
import io.millrace.tools.gain.Comparison.StagePair;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.DoubleFunction;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/** A comparison as text: the verdict, the totals, and then the longest stages. */
public final class ComparisonText {
  private static final int MOST_STAGES = 20;

  private record Measure(
      String title, ToDoubleFunction<Figures> value, DoubleFunction<String> unit) {
    String of(Figures figures) {
      return unit.apply(value.applyAsDouble(figures));
    }

    String ratio(Figures before, Figures after) {
      double first = value.applyAsDouble(before);
      double second = value.applyAsDouble(after);
      // What rounds to nothing has no ratio worth showing.
      boolean none = unit.apply(Math.min(first, second)).equals(unit.apply(0));
      return none ? "-" : Units.ratio(first / second);
    }

    String change(StagePair stage) {
      boolean none = value.applyAsDouble(stage.before()) + value.applyAsDouble(stage.after()) == 0;
      return none ? "-" : of(stage.before()) + " > " + of(stage.after());
    }
  }

  private static final Measure TIME = new Measure("time", Figures::seconds, Units::time);
  private static final List<Measure> MEASURES =
      List.of(
          TIME,
          new Measure("tasks' processor time", Figures::cpuSeconds, Units::time),
          new Measure("shuffle written", Figures::shuffleBytesWritten, Units::bytes),
          new Measure("fetch wait", Figures::fetchWaitSeconds, Units::time),
          new Measure("spilled", Figures::spilledBytes, Units::bytes));

  private ComparisonText() {}

  public static String of(Comparison comparison) {
    List<String> parts = new ArrayList<>();
    parts.add(verdict(comparison.verdict()));
    parts.add(totals(comparison.before(), comparison.after()).toString());
    parts.add(stages(comparison.stages()));
    if (!comparison.warnings().isEmpty()) {
      parts.add(
          String.join(
              "\n",
              comparison.warnings().stream()
                  .map(each -> "warning: " + Text.oneLine(each))
                  .toList()));
    }
    return String.join("\n\n", parts);
  }

  private static String verdict(Verdict verdict) {
    Range interval = verdict.interval();
    String figure =
        Units.ratio(verdict.speedUp())
            + (interval.low() < interval.high() ? " (" + interval.text(Units::ratio) + ")" : "");
    return verdict.result().equals(Verdict.NOISY)
        ? "Verdict: %s. %s".formatted(verdict.result(), verdict.why())
        : "Verdict: %s, at %s. %s".formatted(verdict.result(), figure, verdict.why());
  }

  private static String runs(Side side) {
    DoubleSummaryStatistics seconds =
        side.seconds().stream().mapToDouble(Double::doubleValue).summaryStatistics();
    return seconds.getCount() == 1
        ? side.id()
        : "%d, of %s"
            .formatted(
                seconds.getCount(),
                new Range(seconds.getMin(), seconds.getMax()).text(Units::time));
  }

  private static Table totals(Side before, Side after) {
    Table table = new Table("", "before", "after", "before / after");
    table.add("runs", runs(before), runs(after));
    table.add("shuffle", before.shuffle(), after.shuffle());
    for (Measure measure : MEASURES) {
      table.add(
          measure.title(),
          measure.of(before.total()),
          measure.of(after.total()),
          measure.ratio(before.total(), after.total()));
    }
    addRows(
        table, "read: ", before.bytesByPath(), after.bytesByPath(), n -> Units.bytes((double) n));
    addRows(table, "fallbacks: ", before.fallbacks(), after.fallbacks(), String::valueOf);
    return table;
  }

  private static void addRows(
      Table table,
      String prefix,
      Map<String, Long> before,
      Map<String, Long> after,
      Function<Long, String> unit) {
    Set<String> keys = new LinkedHashSet<>(before.keySet());
    keys.addAll(after.keySet());
    for (String key : keys) {
      table.add(
          prefix + key,
          before.containsKey(key) ? unit.apply(before.get(key)) : "-",
          after.containsKey(key) ? unit.apply(after.get(key)) : "-");
    }
  }

  private static String stages(List<StagePair> stages) {
    List<String> titles = new ArrayList<>(List.of("stage", "speed"));
    MEASURES.forEach(measure -> titles.add(measure.title()));
    titles.add("operators");
    Table table = new Table(titles.toArray(String[]::new));
    stages.stream()
        .sorted(
            Comparator.comparingDouble(
                stage -> -Math.max(stage.before().seconds(), stage.after().seconds())))
        .limit(MOST_STAGES)
        .forEach(stage -> table.add(cells(stage)));
    int more = stages.size() - MOST_STAGES;
    return table
        + (more > 0 ? "\n%d shorter stages are left out; --json has all.".formatted(more) : "");
  }

  private static String[] cells(StagePair stage) {
    List<String> cells = new ArrayList<>();
    cells.add(stage.beforeId() + " > " + stage.afterId());
    cells.add(TIME.ratio(stage.before(), stage.after()));
    MEASURES.forEach(measure -> cells.add(measure.change(stage)));
    cells.add(stage.operators().isEmpty() ? stage.name() : stage.operators());
    return cells.toArray(String[]::new);
  }
}
