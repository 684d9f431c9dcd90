package io.millrace.bench.plans;

import static scala.collection.JavaConverters.seqAsJavaList;

import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.spark.sql.execution.BaseSubqueryExec;
import org.apache.spark.sql.execution.CollectLimitExec;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.TakeOrderedAndProjectExec;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeLike;
import org.apache.spark.sql.execution.joins.BaseJoinExec;

/** Walks a plan that has run, with its subqueries, and makes its {@link Outline}. */
public final class PlanReader {
  private final Map<String, String> joins = new LinkedHashMap<>();
  private final Map<String, Integer> stages = new LinkedHashMap<>();
  private final Map<String, Integer> places = new HashMap<>();
  private final IdentityHashMap<SparkPlan, Integer> tasks = new IdentityHashMap<>();

  private PlanReader() {}

  public static Outline outline(SparkPlan plan) {
    PlanReader reader = new PlanReader();
    reader.visit(plan);
    int parallel = (int) reader.tasks.values().stream().filter(count -> count > 1).count();
    return new Outline(reader.joins, reader.stages, reader.tasks.size(), parallel);
  }

  /** Gives the tables beneath the node. */
  private Set<String> visit(SparkPlan node) {
    Set<String> tables = new TreeSet<>();
    inputs(node).forEach(input -> tables.addAll(visit(input)));
    seqAsJavaList(node.subqueries()).forEach(this::visit);
    if (node instanceof FileSourceScanExec scan) {
      tables.add(scan.relation().location().rootPaths().head().getName());
    } else if (node instanceof BaseJoinExec join) {
      // An existence join's type holds an attribute's id, which differs from run to run.
      String type = join.joinType().toString().replaceAll("#\\d+", "");
      // The name also tells whether a skewed partition was split.
      joins.put(name("join of", tables), node.nodeName() + " " + type);
    } else if (node instanceof Exchange exchange) {
      String kind = node instanceof ShuffleExchangeLike ? "shuffle" : "broadcast";
      addStage(kind, tables, exchange.child());
    } else if (node instanceof AdaptiveSparkPlanExec adaptive) {
      SparkPlan last = adaptive.executedPlan();
      // These two collect from their child's tasks.
      boolean limit = last instanceof TakeOrderedAndProjectExec || last instanceof CollectLimitExec;
      addStage("result", tables, limit ? last.children().head() : last);
    }
    return tables;
  }

  private void addStage(String kind, Set<String> tables, SparkPlan top) {
    // This builds the stage's RDD again, but runs nothing.
    int count = tasks.computeIfAbsent(top, unused -> top.execute().getNumPartitions());
    stages.put(name("tasks of the " + kind + " of", tables), count);
  }

  private String name(String kind, Set<String> tables) {
    String name = kind + " " + tables;
    return name + " #" + places.merge(name, 1, Integer::sum);
  }

  /** Several kinds of node hide their input from {@code children}. */
  private static List<SparkPlan> inputs(SparkPlan node) {
    if (node instanceof AdaptiveSparkPlanExec adaptive) {
      return List.of(adaptive.executedPlan());
    } else if (node instanceof QueryStageExec stage) {
      return List.of(stage.plan());
    } else if (node instanceof ReusedExchangeExec reused) {
      return List.of(reused.child());
    } else if (node instanceof BaseSubqueryExec subquery) {
      return List.of(subquery.child());
    }
    return seqAsJavaList(node.children());
  }
}
