package io.millrace.spark.sort;

import io.millrace.sort.Evaluation;
import io.millrace.sort.Group;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/** Evaluates a key that is no plain column. Like Spark, it does so only where earlier keys tie. */
final class ComputedKey extends Evaluation {
  private final Records records;
  private final KeyProjection projection;
  private final UnsafeRow row;
  private final TaskContext context = TaskContext.get();

  ComputedKey(Records records, Expression expression, int fields) {
    this.records = records;
    projection = new KeyProjection(expression);
    row = new UnsafeRow(fields);
  }

  @Override
  protected boolean evaluate(Group group) {
    for (int i = 0; i < group.size(); i++) {
      context.killTaskIfInterrupted(); // A user's function may be slow.
      int id = group.id(i);
      row.pointTo(records.base(id), records.row(id), records.length(id));
      UnsafeRow key = projection.apply(row);
      if (key == null || !records.setKey(id, key)) {
        return false;
      }
    }
    return true;
  }
}
