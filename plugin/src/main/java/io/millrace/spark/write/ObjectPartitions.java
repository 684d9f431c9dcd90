package io.millrace.spark.write;

import io.millrace.spark.combine.SmallCombiner;
import io.millrace.spark.compat.SparkVersion;
import java.io.IOException;
import java.util.Collections;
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
import scala.math.Ordering;

/**
 * Records that stay objects until the end: to be combined, or because their serializer needs a
 * stream for each of many partitions. Spark's sorter holds and spills them, unless they are
 * combined and few.
 */
final class ObjectPartitions implements Partitions {
  private final WriteTask task;
  private final ShuffleDependency<Object, Object, Object> dependency;
  private final Latest latest;
  private Iterator<Iterator<Product2<Object, Object>>> blocks =
      SparkVersion.iterator(Collections.emptyIterator());
  private @Nullable ExternalSorter<Object, Object, Object> sorter;

  ObjectPartitions(WriteTask task) {
    this.task = task;
    this.dependency = task.dependency();
    this.latest = new Latest(task.partitions());
  }

  @Override
  public void insertAll(Iterator<Product2<Object, Object>> given, Placement placement) {
    Iterator<Product2<Object, Object>> records =
        given.map(
            record -> {
              latest.partition = placement.place(record);
              return record;
            });
    if (!dependency.mapSideCombine()) {
      sort(records, Option.empty(), Option.empty());
    } else if (dependency.keyOrdering().isDefined()) {
      sort(records, dependency.aggregator(), dependency.keyOrdering());
    } else {
      combine(records, dependency.aggregator().get());
    }
  }

  private void combine(
      Iterator<Product2<Object, Object>> records, Aggregator<Object, Object, Object> aggregator) {
    SmallCombiner small = new SmallCombiner(aggregator, task.context());
    // As in Spark, equal keys stay apart if the partitioner tells them apart.
    if (small.insertAll(records, key -> new Tuple2<>(latest.partition, key))) {
      blocks = HashOrder.blocksOf(small.combined(), small.size(), task.partitions());
      return;
    }
    Iterator<Product2<Object, Object>> all =
        small.handOver(
            records,
            tableKey -> {
              Tuple2<?, ?> placed = (Tuple2<?, ?>) tableKey;
              latest.partition = (Integer) placed._1();
              return placed._2();
            });
    // The sorter gives the order of hashes only when it merges spills.
    if (!sort(all, Option.apply(small.resuming()), Option.empty())) {
      blocks = blocks.map(HashOrder::sorted);
    }
  }

  /** Gives whether the sorter has spilled. */
  private boolean sort(
      Iterator<Product2<Object, Object>> records,
      Option<Aggregator<Object, Object, Object>> aggregator,
      Option<Ordering<Object>> ordering) {
    sorter =
        SparkVersion.newSorter(
            task.context(), aggregator, Option.apply(latest), ordering, task.serializer());
    sorter.insertAll(records);
    blocks = sorter.partitionedIterator().map(Tuple2::_2);
    return sorter.numSpills() > 0;
  }

  @Override
  public long writeTo(BlockFile file) throws IOException {
    RecordEncoder encoder =
        new StreamEncoder(task.serializer().newInstance(), BlockStream.to(file::plain));
    boolean shared = task.sharesStream();
    long count = 0;
    for (int left = task.partitions(); left > 0; left--) {
      for (var records = blocks.next(); records.hasNext(); count++) {
        Product2<Object, Object> record = records.next();
        encoder.write(record._1(), record._2());
      }
      if (shared) {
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

  /** Tells the sorter the partition of the record that it has just taken. */
  @SuppressWarnings("serial") // It never leaves the task.
  private static final class Latest extends Partitioner {
    private final int partitions;
    int partition;

    Latest(int partitions) {
      this.partitions = partitions;
    }

    @Override
    public int numPartitions() {
      return partitions;
    }

    @Override
    public int getPartition(Object key) {
      return partition;
    }
  }
}
