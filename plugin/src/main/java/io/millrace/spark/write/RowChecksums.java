package io.millrace.spark.write;

import io.millrace.spark.compat.SparkVersion;
import org.apache.spark.ShuffleDependency;
import scala.Product2;

/**
 * From Spark 4.1, the scheduler compares checksums of rows to notice that a map's second attempt
 * gave other rows. If a writer left them out, a retry would lose and repeat rows.
 */
final class RowChecksums {
  private final Object[] byPartition;

  RowChecksums(ShuffleDependency<?, ?, ?> dependency) {
    this.byPartition = SparkVersion.rowChecksums(dependency);
  }

  Object[] byPartition() {
    return byPartition;
  }

  void add(int partition, Product2<Object, Object> record) {
    if (byPartition.length > 0) {
      SparkVersion.addRow(byPartition[partition], record._1(), record._2());
    }
  }
}
