package io.millrace.spark.sort;

import io.millrace.spark.compat.Support;
import java.io.Serializable;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.execution.metric.SQLMetric;
import scala.collection.Iterator;
import scala.runtime.AbstractFunction1;

/** What a {@link SortedRunsExec} sends to each task. It is built for Java 8. */
final class SortedRunsTask extends AbstractFunction1<Iterator<InternalRow>, Iterator<InternalRow>>
    implements Supplier<RowBuffer>, Serializable {
  private static final long serialVersionUID = 1;

  /** Bound to the rows. */
  final List<SortOrder> keys;

  final int fields;
  final SQLMetric sortedRows;
  final SQLMetric runs;
  final SQLMetric sortTime;
  final SQLMetric peakMemory;

  SortedRunsTask(List<SortOrder> keys, SortedRunsExec plan) {
    this.keys = keys;
    fields = plan.output().size();
    sortedRows = plan.longMetric(SortedRunsExec.SORTED_ROWS);
    runs = plan.longMetric(SortedRunsExec.RUNS);
    sortTime = plan.longMetric(SortedRunsExec.SORT_TIME);
    peakMemory = plan.longMetric(SortedRunsExec.PEAK_MEMORY);
  }

  @Override
  public RowBuffer get() {
    return keys.isEmpty() || Support.obstacle().isPresent()
        ? new RowBuffer.Slot()
        : SortedRuns.of(this);
  }

  @Override
  public Iterator<InternalRow> apply(Iterator<InternalRow> rows) {
    return new BufferedRows(rows, get());
  }
}
