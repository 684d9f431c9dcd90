package io.millrace.spark.combine;

import io.millrace.spark.compat.SpillLimits;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.UnaryOperator;
import org.apache.spark.Aggregator;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.util.SizeEstimator;
import org.apache.spark.util.collection.AppendOnlyMap;
import scala.Function2;
import scala.Product2;
import scala.Tuple2;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;

/**
 * Combines records for as long as they fit in the memory that Spark lets a table hold unasked. If
 * they outgrow it, one of Spark's spilling tables takes over.
 *
 * <p>A table's order follows from the order in which its keys first came. They are handed over in
 * that order, so the result is in stock Spark's order wherever the hand-over falls.
 */
public final class SmallCombiner {
  private final Aggregator<Object, Object, Object> aggregator;
  private final TaskContext context;
  private final Queue<Entry> arrivals = new ArrayDeque<>();
  private AppendOnlyMap<Object, Entry> table = new AppendOnlyMap<>(64); // As Spark's begin.

  public SmallCombiner(Aggregator<Object, Object, Object> aggregator, TaskContext context) {
    this.aggregator = aggregator;
    this.context = context;
  }

  /**
   * Takes records until there are no more, and then gives true, or until it is full.
   *
   * @param toTableKey gives what a record's key is filed under
   */
  public boolean insertAll(
      Iterator<Product2<Object, Object>> records, UnaryOperator<Object> toTableKey) {
    SpillLimits limits = SpillLimits.of(SparkEnv.get().conf());
    if (limits.forcesSpills() || limits.unaskedBytes() == 0) {
      return false;
    }
    Growth growth = new Growth(table, limits.unaskedBytes());
    Update update = new Update();
    while (records.hasNext()) {
      Product2<Object, Object> record = records.next();
      update.tableKey = toTableKey.apply(record._1());
      update.value = record._2();
      Entry entry = table.changeValue(update.tableKey, update);
      if (growth.isFullAfter(record._1(), record._2(), entry.combiner)) {
        return false;
      }
    }
    context.taskMetrics().incPeakExecutionMemory(SizeEstimator.estimate(table));
    return true;
  }

  /** The number of keys in the table. */
  public int size() {
    return table.size();
  }

  /** The table's keys with their combiners, in the order that Spark's table would give. */
  public Iterator<Tuple2<Object, Object>> combined() {
    return table.iterator().map(slot -> new Tuple2<>(slot._1(), slot._2().combiner));
  }

  /**
   * What was combined so far, and then the records not yet taken: for {@link #resuming}.
   *
   * @param fromTableKey is called as each combined record is taken
   */
  public Iterator<Product2<Object, Object>> handOver(
      Iterator<Product2<Object, Object>> rest, UnaryOperator<Object> fromTableKey) {
    // Nothing may keep a combiner that was handed over: it will grow, and may have to be spilled.
    table = new AppendOnlyMap<>(1);
    return new AbstractIterator<>() {
      @Override
      public boolean hasNext() {
        return !arrivals.isEmpty() || rest.hasNext();
      }

      @Override
      public Product2<Object, Object> next() {
        Entry begun = arrivals.poll();
        return begun == null ? rest.next() : new Tuple2<>(fromTableKey.apply(begun.key), begun);
      }
    };
  }

  /** The aggregator for what is handed over, where an entry may stand in the place of a value. */
  public Aggregator<Object, Object, Object> resuming() {
    return new Aggregator<>(
        value ->
            value instanceof Entry begun
                ? begun.combiner
                : aggregator.createCombiner().apply(value),
        (combiner, value) ->
            value instanceof Entry begun
                ? aggregator.mergeCombiners().apply(combiner, begun.combiner)
                : aggregator.mergeValue().apply(combiner, value),
        aggregator.mergeCombiners());
  }

  private static final class Entry {
    final Object key;
    Object combiner;

    Entry(Object key, Object combiner) {
      this.key = key;
      this.combiner = combiner;
    }
  }

  /** Puts one record into the table. A single instance serves them all. */
  private final class Update implements Function2<Object, Entry, Entry> {
    Object tableKey = this;
    Object value = this;

    @Override
    public Entry apply(Object found, Entry entry) {
      if ((Boolean) found) {
        entry.combiner = aggregator.mergeValue().apply(entry.combiner, value);
        return entry;
      }
      Entry first = new Entry(tableKey, aggregator.createCombiner().apply(value));
      arrivals.add(first);
      return first;
    }
  }
}
