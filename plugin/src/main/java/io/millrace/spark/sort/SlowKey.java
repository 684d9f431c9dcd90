package io.millrace.spark.sort;

import java.util.HashSet;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.SortPrefix;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * Tells whether the first key costs more to evaluate than a run would save. Where the eight bytes
 * that Spark keeps of it tell the rows apart, Spark evaluates it once, and a run would add a second
 * time. Where they tie, Spark evaluates it in every comparison, and a run gains the most.
 */
final class SlowKey {
  private static final long SLOW_NANOS = 400;

  private final boolean isColumn;
  private final KeyProjection prefix;
  private final UnsafeRow row;

  SlowKey(SortOrder key, int fields) {
    isColumn = key.child() instanceof BoundReference;
    prefix = new KeyProjection(new SortPrefix(key));
    row = new UnsafeRow(fields);
  }

  /** A key that throws counts as slow. */
  boolean isSlowOn(Batch batch) {
    Set<Long> seen = new HashSet<>();
    boolean slow = !isColumn;
    while (slow && batch.hasNext()) {
      long start = System.nanoTime();
      UnsafeRow key = prefix.apply(batch.next(row));
      slow = key == null || (System.nanoTime() - start > SLOW_NANOS && seen.add(key.getLong(0)));
    }
    batch.rewind();
    return slow;
  }
}
