package io.millrace.spark.write;

import org.apache.spark.ShuffleDependency;
import org.apache.spark.TaskContext;
import org.apache.spark.shuffle.ShuffleWriteMetricsReporter;

/** What the parts of one map task's writer share. */
public record WriteTask(
    ShuffleDependency<Object, Object, Object> dependency,
    long mapId,
    TaskContext context,
    ShuffleWriteMetricsReporter metrics,
    WriteOptions options) {

  int partitions() {
    return dependency.partitioner().numPartitions();
  }

  /** Whether one stream may serialize the records of all partitions. */
  boolean relocatable() {
    return dependency.serializer().supportsRelocationOfSerializedObjects();
  }
}
