package io.millrace.spark.read;

import io.millrace.spark.combine.SmallCombiner;
import io.millrace.spark.compat.SparkVersion;
import io.millrace.spark.source.ReadTask;
import io.millrace.spark.source.Sources;
import io.millrace.spark.source.SparkPath;
import org.apache.spark.Aggregator;
import org.apache.spark.InterruptibleIterator;
import org.apache.spark.MapSizesByExecutorId;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.io.CompressionCodec$;
import org.apache.spark.shuffle.ShuffleReader;
import org.apache.spark.shuffle.sort.SortShuffleManager;
import org.apache.spark.util.TaskCompletionListener;
import org.apache.spark.util.collection.ExternalSorter;
import scala.Option;
import scala.Product2;
import scala.collection.Iterator;

/** Reads a range of a shuffle, then combines and sorts the records if the shuffle asks for it. */
public final class Reader<K, C> implements ShuffleReader<K, C> {
  private final ShuffleDependency<K, Object, C> dependency;
  private final Range range;
  private final ReadTask task;

  public Reader(ShuffleDependency<K, Object, C> dependency, Range range, ReadTask task) {
    this.dependency = dependency;
    this.range = range;
    this.task = task;
  }

  @Override
  public Iterator<Product2<K, C>> read() {
    TaskContext context = task.context();
    SparkPath sparkPath = new SparkPath(task);
    Sources sources = new Sources(task, sparkPath);
    context.addTaskCompletionListener((TaskCompletionListener) unused -> sources.close());

    MapSizesByExecutorId located = range.locate(dependency);
    sources.open(Holdings.of(located, located.enableBatchFetch() && readsBatches(), sparkPath));
    sparkPath.start();

    Iterator<Product2<K, C>> records =
        new InterruptibleIterator<>(
            context, new Records<>(task, dependency.serializer(), sources, sparkPath));
    if (dependency.aggregator().isEmpty() && dependency.keyOrdering().isEmpty()) {
      return records;
    }
    return new InterruptibleIterator<>(context, sorted(combined(records)));
  }

  /** Whether Spark would read the partitions of one map as one block; its metrics count them so. */
  private boolean readsBatches() {
    SparkEnv env = SparkEnv.get();
    CompressionCodec$ codecs = CompressionCodec$.MODULE$;
    return SortShuffleManager.canUseBatchFetch(
            range.startPartition(), range.endPartition(), task.context())
        && dependency.serializer().supportsRelocationOfSerializedObjects()
        && !env.serializerManager().encryptionEnabled()
        && (!task.options().compressed()
            || codecs.supportsConcatenationOfSerializedStreams(codecs.createCodec(env.conf())));
  }

  @SuppressWarnings("unchecked") // A Tuple2 is a Product2, which Java's invariance hides.
  private Iterator<Product2<K, C>> combined(Iterator<Product2<K, C>> records) {
    if (dependency.aggregator().isEmpty()) {
      return records;
    }
    var given = (Aggregator<Object, Object, Object>) dependency.aggregator().get();
    var aggregator =
        dependency.mapSideCombine()
            ? new Aggregator<>(combiner -> combiner, given.mergeCombiners(), given.mergeCombiners())
            : given;
    var input = (Iterator<Product2<Object, Object>>) (Iterator<?>) records;
    SmallCombiner small = new SmallCombiner(aggregator, task.context());
    Iterator<?> combined =
        small.insertAll(input, key -> key)
            ? small.combined()
            : small
                .resuming()
                .combineValuesByKey(small.handOver(input, key -> key), task.context());
    return (Iterator<Product2<K, C>>) combined;
  }

  private Iterator<Product2<K, C>> sorted(Iterator<Product2<K, C>> records) {
    if (dependency.keyOrdering().isEmpty()) {
      return records;
    }
    ExternalSorter<K, C, C> sorter =
        SparkVersion.newSorter(
            task.context(),
            Option.empty(),
            Option.empty(),
            dependency.keyOrdering(),
            dependency.serializer());
    return sorter.insertAllAndUpdateMetrics(records);
  }
}
