package io.millrace.spark.combine;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.apache.spark.Aggregator;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.internal.config.package$;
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
 * <p>Those tables estimate their size about 90 times in their first 10,000 records, which takes
 * longer than combining them. A table seldom grows by more than its thread has allocated, so this
 * one estimates only when that bound calls for it, or when other threads have had the time to make
 * many values for it.
 */
public final class SmallCombiner {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private static final int RECORDS_PER_CHECK = 32;
  private static final long LONGEST_UNSEEN = TimeUnit.MILLISECONDS.toNanos(20);

  /** Over a long run of records, Spark's ever rarer estimates are the cheaper ones. */
  private static final int MOST_ESTIMATES = 16;

  private final Aggregator<Object, Object, Object> aggregator;
  private final TaskContext context;
  private final long limit;
  private AppendOnlyMap<Object, Object> table = new AppendOnlyMap<>(64);
  private long estimateAt;
  private long estimateBy;
  private int estimates;

  public SmallCombiner(Aggregator<Object, Object, Object> aggregator, TaskContext context) {
    this.aggregator = aggregator;
    this.context = context;
    SparkConf conf = SparkEnv.get().conf();
    package$ entries = package$.MODULE$;
    boolean forcesSpills =
        (Integer) conf.get(entries.SHUFFLE_SPILL_NUM_ELEMENTS_FORCE_SPILL_THRESHOLD())
            < Integer.MAX_VALUE;
    limit = forcesSpills ? 0 : (Long) conf.get(entries.SHUFFLE_SPILL_INITIAL_MEM_THRESHOLD());
  }

  /**
   * Takes records until there are no more, and then gives true, or until it is full.
   *
   * @param toTableKey gives what a record's key is filed under
   */
  public boolean insertAll(
      Iterator<Product2<Object, Object>> records, UnaryOperator<Object> toTableKey) {
    if (limit == 0 || THREADS.getCurrentThreadAllocatedBytes() < 0) {
      return false;
    }
    planEstimate(limit);
    Object[] value = new Object[1];
    Function2<Object, Object, Object> update =
        (found, combiner) ->
            (Boolean) found
                ? aggregator.mergeValue().apply(combiner, value[0])
                : aggregator.createCombiner().apply(value[0]);
    for (long count = 1; records.hasNext(); count++) {
      Product2<Object, Object> record = records.next();
      value[0] = record._2();
      table.changeValue(toTableKey.apply(record._1()), update);
      if (count % RECORDS_PER_CHECK == 0 && isFull()) {
        return false;
      }
    }
    context.taskMetrics().incPeakExecutionMemory(SizeEstimator.estimate(table));
    return true;
  }

  private boolean isFull() {
    if (THREADS.getCurrentThreadAllocatedBytes() < estimateAt
        && System.nanoTime() - estimateBy < 0) {
      return false;
    }
    long size = SizeEstimator.estimate(table);
    planEstimate(limit - size);
    return size > limit / 2 || ++estimates == MOST_ESTIMATES;
  }

  private void planEstimate(long room) {
    estimateAt = THREADS.getCurrentThreadAllocatedBytes() + room;
    estimateBy = System.nanoTime() + LONGEST_UNSEEN;
  }

  /** The table's keys with their combiners, in the order that Spark's table would give. */
  public Iterator<Tuple2<Object, Object>> combined() {
    return table.iterator();
  }

  /** What was combined so far, and then the records not yet taken: for {@link #resuming}. */
  public Iterator<Product2<Object, Object>> handOver(
      Iterator<Product2<Object, Object>> rest, UnaryOperator<Object> fromTableKey) {
    // Nothing may keep a combiner that was handed over: it will grow, and may have to be spilled.
    Queue<Product2<Object, Object>> begun = new ArrayDeque<>();
    for (var entries = table.iterator(); entries.hasNext(); ) {
      Tuple2<Object, Object> entry = entries.next();
      begun.add(new Tuple2<>(fromTableKey.apply(entry._1()), new Begun(entry._2())));
    }
    table = new AppendOnlyMap<>(1);
    return new AbstractIterator<>() {
      @Override
      public boolean hasNext() {
        return !begun.isEmpty() || rest.hasNext();
      }

      @Override
      public Product2<Object, Object> next() {
        return begun.isEmpty() ? rest.next() : begun.remove();
      }
    };
  }

  /** The aggregator for what is handed over. */
  public Aggregator<Object, Object, Object> resuming() {
    return new Aggregator<>(
        value ->
            value instanceof Begun begun
                ? begun.combiner
                : aggregator.createCombiner().apply(value),
        (combiner, value) ->
            value instanceof Begun begun
                ? aggregator.mergeCombiners().apply(combiner, begun.combiner)
                : aggregator.mergeValue().apply(combiner, value),
        aggregator.mergeCombiners());
  }

  /** A combiner in the place of a value. */
  private record Begun(Object combiner) {}
}
