package io.millrace.spark.write;

import io.millrace.spark.compat.Serializers;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.TaskContext;
import org.apache.spark.serializer.Serializer;
import org.apache.spark.shuffle.BaseShuffleHandle;
import org.apache.spark.shuffle.ShuffleWriteMetricsReporter;

/** What the parts of one map task's writer share. */
public record WriteTask(
    BaseShuffleHandle<Object, Object, Object> handle,
    Serializer serializer,
    long mapId,
    TaskContext context,
    ShuffleWriteMetricsReporter metrics,
    WriteOptions options) {

  ShuffleDependency<Object, Object, Object> dependency() {
    return handle.dependency();
  }

  StockBehaviour stockBehaviour() {
    return StockBehaviour.of(handle);
  }

  int partitions() {
    return dependency().partitioner().numPartitions();
  }

  boolean writesColumns() {
    return SparkFormatRule.find(this).isEmpty();
  }

  Compression newCompression() {
    if (!writesColumns()) {
      return new CodecCompression(options.codec());
    }
    int fields = Serializers.sqlFields(serializer.newInstance());
    return new ColumnCompression(fields, partitions(), options.codec());
  }

  /** Whether one stream for all partitions is known to write what a stream for each would. */
  boolean sharesStream() {
    return Serializers.isJoinable(serializer);
  }
}
