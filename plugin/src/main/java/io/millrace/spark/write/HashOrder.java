package io.millrace.spark.write;

import io.millrace.spark.compat.SparkVersion;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import scala.Product2;
import scala.Tuple2;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;

/**
 * The order in which Spark writes a block of combined records: by the hash of their keys, and equal
 * hashes as they lie in its table. The reader's table, and so a job's answer, follows from it.
 */
final class HashOrder {
  /** Keys and values in turn, which takes less memory than pairs. */
  private final List<Object> records = new ArrayList<>();

  private HashOrder() {}

  /** One block's records, from the order of their table. */
  static Iterator<Product2<Object, Object>> sorted(Iterator<Product2<Object, Object>> block) {
    HashOrder order = new HashOrder();
    while (block.hasNext()) {
      Product2<Object, Object> record = block.next();
      order.add(record._1(), record._2());
    }
    long[] ranks = new long[order.records.size() / 2];
    Arrays.setAll(ranks, order::rank);
    return order.block(ranks, 0, ranks.length);
  }

  /**
   * Each partition's records.
   *
   * @param table its keys are pairs of a partition and a record's key
   */
  static Iterator<Iterator<Product2<Object, Object>>> blocksOf(
      Iterator<Tuple2<Object, Object>> table, int size, int partitions) {
    HashOrder order = new HashOrder();
    int[] partitionOf = new int[size];
    int[] starts = new int[partitions + 1];
    for (int i = 0; i < size; i++) {
      Tuple2<Object, Object> entry = table.next();
      Tuple2<?, ?> placed = (Tuple2<?, ?>) entry._1();
      order.add(placed._2(), entry._2());
      partitionOf[i] = (Integer) placed._1();
      starts[partitionOf[i]]++;
    }
    for (int partition = 1; partition <= partitions; partition++) {
      starts[partition] += starts[partition - 1];
    }
    long[] ranks = new long[size];
    for (int i = 0; i < size; i++) {
      ranks[--starts[partitionOf[i]]] = order.rank(i);
    }
    return SparkVersion.iterator(
        IntStream.range(0, partitions)
            .mapToObj(partition -> order.block(ranks, starts[partition], starts[partition + 1]))
            .iterator());
  }

  private void add(Object key, Object value) {
    records.add(key);
    records.add(value);
  }

  /** A record's hash, then its number. These sort several times faster than records do. */
  private long rank(int number) {
    return (long) Objects.hashCode(records.get(2 * number)) << 32 | number;
  }

  private Iterator<Product2<Object, Object>> block(long[] ranks, int from, int to) {
    Arrays.sort(ranks, from, to);
    return new AbstractIterator<>() {
      private int next = from;

      @Override
      public boolean hasNext() {
        return next < to;
      }

      @Override
      public Product2<Object, Object> next() {
        int number = (int) ranks[next++];
        return new Tuple2<>(records.get(2 * number), records.get(2 * number + 1));
      }
    };
  }
}
