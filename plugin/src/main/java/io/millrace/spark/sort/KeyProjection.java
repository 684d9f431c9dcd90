package io.millrace.spark.sort;

import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates an expression until it throws. Spark's sort then throws as it would have, if at all.
 */
final class KeyProjection {
  private final Expression expression;
  private @Nullable UnsafeProjection projection;
  private boolean failed;

  KeyProjection(Expression expression) {
    this.expression = expression;
  }

  /** A row of one field, which lasts until the next call; null from the first failure on. */
  @Nullable UnsafeRow apply(UnsafeRow row) {
    if (failed) {
      return null;
    }
    try {
      if (projection == null) {
        projection = UnsafeProjection.create(expression);
      }
      return projection.apply(row);
    } catch (Exception | AssertionError | LinkageError | StackOverflowError e) {
      if (e instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      failed = true;
      return null;
    }
  }
}
