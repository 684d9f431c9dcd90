package io.millrace.spark.write;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import scala.Function2;
import scala.Product2;
import scala.Tuple2;
import scala.collection.AbstractIterator;
import scala.collection.BufferedIterator;
import scala.collection.Iterator;
import scala.runtime.BoxesRunTime;

/**
 * Ends the merge of spills that are in {@link HashOrder}. A sorter that is given an ordering merges
 * only neighbours, but other keys of the same hash may lie between two equal ones.
 */
final class HashRuns extends AbstractIterator<Product2<Object, Object>> {
  private final BufferedIterator<Product2<Object, Object>> sorted;
  private final Function2<Object, Object, Object> merge;
  private final List<Product2<Object, Object>> run = new ArrayList<>();
  private int next;

  HashRuns(Iterator<Product2<Object, Object>> sorted, Function2<Object, Object, Object> merge) {
    this.sorted = sorted.buffered();
    this.merge = merge;
  }

  @Override
  public boolean hasNext() {
    return next < run.size() || sorted.hasNext();
  }

  @Override
  public Product2<Object, Object> next() {
    if (next == run.size()) {
      run.clear();
      next = 0;
      int hash = Objects.hashCode(sorted.head()._1());
      do {
        add(sorted.next());
      } while (sorted.hasNext() && Objects.hashCode(sorted.head()._1()) == hash);
    }
    return run.get(next++);
  }

  private void add(Product2<Object, Object> record) {
    for (int i = 0; i < run.size(); i++) {
      Product2<Object, Object> earlier = run.get(i);
      // Scala's ==, as in Spark.
      if (BoxesRunTime.equals(earlier._1(), record._1())) {
        run.set(i, new Tuple2<>(earlier._1(), merge.apply(earlier._2(), record._2())));
        return;
      }
    }
    run.add(record);
  }
}
