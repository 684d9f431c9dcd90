package io.millrace.spark.sort;

import io.millrace.spark.compat.SparkVersion;
import io.millrace.spark.compat.SqlVersion;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.apache.spark.SparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.AttributeSet$;
import org.apache.spark.sql.catalyst.expressions.BindReferences;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.execution.CodegenSupport;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.jspecify.annotations.Nullable;
import scala.collection.Iterator;
import scala.collection.JavaConverters;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Map;
import scala.collection.immutable.Seq;

/**
 * The step in a plan, beneath a {@code SortExec}. It promises no order of its own.
 *
 * <p>Spark's {@code Seq} is the immutable one only from Scala 2.13 on. The methods here name that
 * one, and the compiler's bridges serve Scala 2.12. The class is built for Java 8, since tasks
 * carry their plans to executors that may have stood down.
 */
public final class SortedRunsExec extends SparkPlan implements CodegenSupport {
  static final String SORTED_ROWS = "numSortedRows";
  static final String RUNS = "numRuns";
  static final String SORT_TIME = "sortTime";
  static final String PEAK_MEMORY = "peakMemory";

  private static final long serialVersionUID = 1;

  private final Seq<SortOrder> order;
  private final SparkPlan child;
  private volatile @Nullable Seq<Attribute> output;
  private @Nullable Map<String, SQLMetric> metrics;
  private transient @Nullable CodegenSupport parent;

  /** A {@code SortedRunsCode}, which Java 8 would have to load if the field named it. */
  private transient @Nullable Object code;

  /**
   * Spark copies a node by calling this with its {@link #productElement}s.
   *
   * @param order all of the sort's, so that Spark generates code for both or for neither
   */
  public SortedRunsExec(Seq<SortOrder> order, SparkPlan child) {
    this.order = order;
    this.child = child;
  }

  @Override
  public RDD<InternalRow> doExecute() {
    RDD<InternalRow> rows = child.execute();
    return rows.mapPartitionsInternal(task(keys()), false, rows.elementClassTag());
  }

  private List<SortOrder> keys() {
    return PackedKeys.of(JavaConverters.seqAsJavaList(order));
  }

  private SortedRunsTask task(List<SortOrder> keys) {
    List<SortOrder> bound = new ArrayList<>();
    for (SortOrder key : keys) {
      bound.add(BindReferences.bindReference(key, allAttributes(), false));
    }
    return new SortedRunsTask(bound, this);
  }

  /** If a later rule has taken the sort away, rows pass at once: no other parent takes them all. */
  @Override
  public String doProduce(CodegenContext context) {
    List<SortOrder> keys = parent instanceof SortExec ? keys() : Collections.emptyList();
    SortedRunsCode made = new SortedRunsCode(context, this, task(keys));
    code = made;
    return made.produce((CodegenSupport) child, this);
  }

  @Override
  public String doConsume(CodegenContext context, scala.collection.Seq<ExprCode> in, ExprCode row) {
    return ((SortedRunsCode) Objects.requireNonNull(code)).consume(row);
  }

  /** Scala 2.13's form of the same. */
  public String doConsume(CodegenContext context, Seq<ExprCode> in, ExprCode row) {
    return doConsume(context, (scala.collection.Seq<ExprCode>) in, row);
  }

  /** It takes whole rows, so no column need be read beforehand. */
  @Override
  public AttributeSet usedInputs() {
    return AttributeSet$.MODULE$.empty();
  }

  @Override
  public Seq<RDD<InternalRow>> inputRDDs() {
    return SqlVersion.inputRdds((CodegenSupport) child);
  }

  @Override
  public @Nullable CodegenSupport parent() {
    return parent;
  }

  @Override
  public void parent_$eq(@Nullable CodegenSupport parent) {
    this.parent = parent;
  }

  @Override
  public synchronized Map<String, SQLMetric> metrics() {
    if (metrics == null) {
      SparkContext context = sparkContext();
      metrics =
          new Map.Map4<>(
              SORTED_ROWS, SQLMetrics.createMetric(context, "number of sorted rows"),
              RUNS, SQLMetrics.createMetric(context, "number of runs"),
              SORT_TIME, SQLMetrics.createNanoTimingMetric(context, "sort time", -1),
              PEAK_MEMORY, SQLMetrics.createSizeMetric(context, "peak memory", -1));
    }
    return metrics;
  }

  @Override
  public String nodeName() {
    return "MillraceSortedRuns";
  }

  /** Not before it is asked for, since a canonical child's may throw. Tasks get it computed. */
  @Override
  public Seq<Attribute> output() {
    if (output == null) {
      output = SqlVersion.output(child);
    }
    return output;
  }

  @Override
  public Partitioning outputPartitioning() {
    return child.outputPartitioning();
  }

  @Override
  public Seq<SparkPlan> children() {
    return JavaConverters.asScalaBuffer(Collections.singletonList(child)).toList();
  }

  @Override
  public SparkPlan withNewChildrenInternal(scala.collection.IndexedSeq<SparkPlan> children) {
    return new SortedRunsExec(order, children.apply(0));
  }

  /** Scala 2.13's form of the same. */
  public TreeNode<SparkPlan> withNewChildrenInternal(IndexedSeq<SparkPlan> children) {
    return withNewChildrenInternal((scala.collection.IndexedSeq<SparkPlan>) children);
  }

  @Override
  public Iterator<Object> stringArgs() {
    return SparkVersion.iterator(
        Collections.<Object>singleton(SqlVersion.immutableSeq(keys())).iterator());
  }

  @Override
  public int productArity() {
    return 2;
  }

  @Override
  public Object productElement(int index) {
    return index == 0 ? order : child;
  }

  @Override
  public boolean canEqual(@Nullable Object other) {
    return other instanceof SortedRunsExec;
  }

  @Override
  @SuppressWarnings("PatternMatchingInstanceof") // Java 8 has none.
  public boolean equals(@Nullable Object other) {
    return other instanceof SortedRunsExec
        && order.equals(((SortedRunsExec) other).order)
        && child.equals(((SortedRunsExec) other).child);
  }

  @Override
  public int hashCode() {
    return Objects.hash(order, child);
  }
}
