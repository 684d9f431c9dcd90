package io.millrace.spark.write;

import io.millrace.spark.combine.SmallCombiner;
import io.millrace.spark.compat.SparkVersion;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.Aggregator;
import org.apache.spark.Partitioner;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.util.collection.ExternalSorter;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.Product2;
import scala.Tuple2;
import scala.collection.Iterator;

/**
 * Records that stay objects until the end: to be combined, or because their serializer needs a
 * stream for each of many partitions. Spark's sorter holds and spills them, unless they are
 * combined and few.
 */
final class ObjectPartitions implements Partitions {
  private final WriteTask task;
  private final ShuffleDependency<Object, Object, Object> dependency;
  private List<List<Product2<Object, Object>>> few = List.of();
  private @Nullable ExternalSorter<Object, Object, Object> sorter;

  ObjectPartitions(WriteTask task) {
    this.task = task;
    this.dependency = task.dependency();
  }

  @Override
  public void insertAll(Iterator<Product2<Object, Object>> given, RowChecksums checksums) {
    Iterator<Product2<Object, Object>> records = checksums.adding(given);
    if (!dependency.mapSideCombine()) {
      sort(records, Option.empty());
      return;
    }
    // As in Spark, equal keys stay apart if the partitioner tells them apart.
    Partitioner partitioner = dependency.partitioner();
    SmallCombiner combiner = new SmallCombiner(dependency.aggregator().get(), task.context());
    if (combiner.insertAll(records, key -> new Tuple2<>(partitioner.getPartition(key), key))) {
      distribute(combiner.combined());
    } else {
      sort(
          combiner.handOver(records, placed -> ((Tuple2<?, ?>) placed)._2()),
          Option.apply(combiner.resuming()));
    }
  }

  private void distribute(Iterator<Tuple2<Object, Object>> combined) {
    few =
        Stream.<List<Product2<Object, Object>>>generate(ArrayList::new)
            .limit(task.partitions())
            .toList();
    while (combined.hasNext()) {
      Tuple2<Object, Object> entry = combined.next();
      Tuple2<?, ?> placed = (Tuple2<?, ?>) entry._1();
      few.get((Integer) placed._1()).add(new Tuple2<>(placed._2(), entry._2()));
    }
  }

  private void sort(
      Iterator<Product2<Object, Object>> records,
      Option<Aggregator<Object, Object, Object>> aggregator) {
    sorter =
        SparkVersion.newSorter(
            task.context(),
            aggregator,
            Option.apply(dependency.partitioner()),
            aggregator.isDefined() ? dependency.keyOrdering() : Option.empty(),
            dependency.serializer());
    sorter.insertAll(records);
  }

  @Override
  public long writeTo(BlockFile file) throws IOException {
    RecordEncoder encoder = new StreamEncoder(dependency.serializer().newInstance(), file.plain());
    var sorted = sorter == null ? null : sorter.partitionedIterator();
    long count = 0;
    for (int partition = 0; partition < task.partitions(); partition++) {
      Iterator<Product2<Object, Object>> records =
          sorted == null ? SparkVersion.seq(few.get(partition)).iterator() : sorted.next()._2();
      for (; records.hasNext(); count++) {
        Product2<Object, Object> record = records.next();
        encoder.write(record._1(), record._2());
      }
      if (task.relocatable()) {
        encoder.flush();
      } else {
        encoder.end();
      }
      file.endBlock();
    }
    return count;
  }

  @Override
  public void close() {
    if (sorter != null) {
      TaskMetrics metrics = task.context().taskMetrics();
      metrics.incMemoryBytesSpilled(sorter.memoryBytesSpilled());
      metrics.incDiskBytesSpilled(sorter.diskBytesSpilled());
      metrics.incPeakExecutionMemory(sorter.peakMemoryUsedBytes());
      sorter.stop();
    }
  }
}
