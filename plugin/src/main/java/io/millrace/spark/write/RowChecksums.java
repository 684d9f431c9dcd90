package io.millrace.spark.write;

import io.millrace.spark.compat.SparkVersion;
import org.apache.spark.Partitioner;
import org.apache.spark.ShuffleDependency;
import scala.Product2;
import scala.collection.Iterator;

/**
 * From Spark 4.1, the scheduler compares checksums of rows to notice that a map's second attempt
 * gave other rows. If a writer left them out, a retry would lose and repeat rows.
 */
final class RowChecksums {
  private final Object[] byPartition;
  private final Partitioner partitioner;

  RowChecksums(ShuffleDependency<?, ?, ?> dependency) {
    this.byPartition = SparkVersion.rowChecksums(dependency);
    this.partitioner = dependency.partitioner();
  }

  /** The same records, each added as it passes. */
  Iterator<Product2<Object, Object>> adding(Iterator<Product2<Object, Object>> records) {
    return byPartition.length == 0 ? records : records.map(this::pass);
  }

  Object[] byPartition() {
    return byPartition;
  }

  void add(int partition, Product2<Object, Object> record) {
    if (byPartition.length > 0) {
      SparkVersion.addRow(byPartition[partition], record._1(), record._2());
    }
  }

  private Product2<Object, Object> pass(Product2<Object, Object> record) {
    add(partitioner.getPartition(record._1()), record);
    return record;
  }
}
