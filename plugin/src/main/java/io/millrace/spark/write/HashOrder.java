package io.millrace.spark.write;

import io.millrace.spark.compat.SparkVersion;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import scala.Product2;
import scala.Tuple2;
import scala.collection.Iterator;
import scala.math.Ordering;
import scala.math.Ordering$;

/**
 * The order in which Spark writes a block of combined records: by the hash of their keys, and equal
 * hashes as they lie in its table. The reader's table, and so a job's answer, follows from it.
 */
final class HashOrder {
  static final Ordering<Object> ORDERING =
      Ordering$.MODULE$.comparatorToOrdering(Comparator.comparingInt(Objects::hashCode));

  private HashOrder() {}

  /**
   * Each partition's records. It sorts numbers, which is several times faster than sorting them.
   *
   * @param table its keys are pairs of a partition and a record's key
   */
  static Iterator<Iterator<Product2<Object, Object>>> blocksOf(
      Iterator<Tuple2<Object, Object>> table, int size, int partitions) {
    List<Product2<Object, Object>> records = new ArrayList<>(size);
    int[] partitionOf = new int[size];
    int[] starts = new int[partitions + 1];
    for (int i = 0; i < size; i++) {
      Tuple2<Object, Object> entry = table.next();
      Tuple2<?, ?> placed = (Tuple2<?, ?>) entry._1();
      records.add(new Tuple2<>(placed._2(), entry._2()));
      partitionOf[i] = (Integer) placed._1();
      starts[partitionOf[i]]++;
    }
    for (int partition = 1; partition <= partitions; partition++) {
      starts[partition] += starts[partition - 1];
    }
    long[] ranks = new long[size];
    for (int i = 0; i < size; i++) {
      ranks[--starts[partitionOf[i]]] = (long) Objects.hashCode(records.get(i)._1()) << 32 | i;
    }
    return SparkVersion.iterator(
        IntStream.range(0, partitions)
            .mapToObj(partition -> block(records, ranks, starts[partition], starts[partition + 1]))
            .iterator());
  }

  private static Iterator<Product2<Object, Object>> block(
      List<Product2<Object, Object>> records, long[] ranks, int from, int to) {
    Arrays.sort(ranks, from, to);
    List<Product2<Object, Object>> block = new ArrayList<>(to - from);
    for (int i = from; i < to; i++) {
      block.add(records.get((int) ranks[i]));
    }
    return SparkVersion.iterator(block.iterator());
  }
}
