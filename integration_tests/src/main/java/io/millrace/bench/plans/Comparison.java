package io.millrace.bench.plans;

import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Runs a query on both sides, and again where that may explain a difference. */
public final class Comparison {
  /** That of every query of TPC-DS that has one. */
  private static final int LIMIT = 100;

  /** A side's way to run the query. */
  public interface LoopContext {
    Inspection run(boolean withoutTies) throws IOException;
  }

  /** Each with the differences from stock Spark's first run that led to it. */
  final Map<Finding, List<String>> findings = new EnumMap<>(Finding.class);

  final Inspection ours;

  /** Stock Spark's first run, or else the rerun whose plan matched. */
  Inspection stock;

  private Comparison(Inspection stock, Inspection ours) {
    this.stock = stock;
    this.ours = ours;
  }

  public static Comparison of(LoopContext stock, LoopContext millrace, int reruns)
      throws IOException {
    Comparison comparison = new Comparison(stock.run(false), millrace.run(false));
    comparison.compareAnswers(stock, millrace);
    comparison.comparePlans(stock, reruns);
    return comparison;
  }

  private void compareAnswers(LoopContext stockSide, LoopContext millrace) throws IOException {
    Answer expected = stock.answer();
    if (ours.answer().equals(expected)) {
      return;
    }
    Finding finding;
    if (ours.answer().isNear(expected)) {
      finding = Finding.ROUNDING;
    } else if (tiesExplain(stockSide, millrace)) {
      finding = Finding.TIES;
    } else {
      boolean steady = stockSide.run(false).answer().isNear(expected);
      finding = steady ? Finding.OTHER_ANSWER : Finding.UNSTEADY_ANSWER;
    }
    findings.put(finding, List.of(ours.answer().difference(expected)));
  }

  /** Only a query that its LIMIT cut has a choice, and never of the number of rows. */
  private boolean tiesExplain(LoopContext stockSide, LoopContext millrace) throws IOException {
    int rows = stock.answer().lines().size();
    return rows == LIMIT
        && ours.answer().lines().size() == rows
        && millrace.run(true).answer().isNear(stockSide.run(true).answer());
  }

  private void comparePlans(LoopContext stockSide, int reruns) throws IOException {
    List<String> differences = ours.outline().differences(stock.outline());
    if (differences.isEmpty()) {
      return;
    }
    Finding finding = Finding.OTHER_PLAN;
    for (int i = 0; i < reruns && finding.fails; i++) {
      Inspection again = stockSide.run(false);
      if (ours.outline().differences(again.outline()).isEmpty()) {
        finding = Finding.PLAN_OF_A_RERUN;
        stock = again;
      } else if (!again.outline().differences(stock.outline()).isEmpty()) {
        finding = Finding.UNSTEADY_PLAN;
      }
    }
    findings.put(finding, differences);
  }
}
