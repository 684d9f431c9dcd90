package io.millrace.spark.write;

import io.millrace.spark.compat.SparkVersion;
import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.IntPredicate;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.SparkEnv;
import org.apache.spark.scheduler.MapStatus;
import org.apache.spark.shuffle.IndexShuffleBlockResolver;
import org.apache.spark.shuffle.ShuffleWriter;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.Product2;
import scala.collection.Iterator;

/** Gathers a map task's records by partition, writes them in one pass, and commits the file. */
public final class Writer<K, V> extends ShuffleWriter<K, V> {
  private final WriteTask task;
  private final IndexShuffleBlockResolver resolver;
  private final LongConsumer onSaved;
  private long[] lengths = new long[0];
  private @Nullable MapStatus status;

  /** {@code onSaved} hears how many bytes fewer were stored than Spark is to plan by. */
  public Writer(WriteTask task, IndexShuffleBlockResolver resolver, LongConsumer onSaved) {
    this.onSaved = onSaved;
    this.task = task;
    this.resolver = resolver;
  }

  /** Cleans up by itself, since Spark does not call {@link #stop} after an {@link Error}. */
  @Override
  @SuppressWarnings("unchecked") // Only the dependency's own functions look at keys and values.
  public void write(Iterator<Product2<K, V>> records) throws IOException {
    Iterator<?> untyped = records;
    RowChecksums checksums = new RowChecksums(task.dependency());
    Compression compression = task.newCompression();
    try {
      store(
          (Iterator<Product2<Object, Object>>) untyped,
          new Placement(task, checksums),
          compression);
    } finally {
      compression.release();
    }
    // Spark plans by these. The lengths may be those of an earlier attempt, with other blocks
    // empty.
    long[] sizes = new long[lengths.length];
    Arrays.setAll(sizes, i -> lengths[i] == 0 ? 0 : lengths[i] + compression.saved(i));
    onSaved.accept(LongStream.of(sizes).sum() - LongStream.of(lengths).sum());
    status =
        SparkVersion.newMapStatus(
            SparkEnv.get().blockManager().shuffleServerId(),
            sizes,
            task.mapId(),
            checksums.byPartition());
  }

  /** Records are serialized at once exactly where Spark does so, for callers then reuse them. */
  private Partitions newPartitions(Compression compression) {
    return task.stockBehaviour() == StockBehaviour.SORT
        ? new ObjectPartitions(task)
        : new SerializedPartitions(task, compression);
  }

  private void store(
      Iterator<Product2<Object, Object>> records, Placement placement, Compression compression)
      throws IOException {
    try (Partitions partitions = newPartitions(compression)) {
      partitions.insertAll(records, placement);
      try (BlockFile file = newFile(compression)) {
        long count = partitions.writeTo(file);
        boolean compressed = task.options().codec().instance().isPresent();
        commit(file, compressed && partitions.isFragmented(), compression);
        task.metrics().incRecordsWritten(count);
      }
    }
  }

  /** Commits the file, or a smaller one in its place. */
  private void commit(BlockFile file, boolean fragmented, Compression compression)
      throws IOException {
    file.finish();
    task.metrics().incWriteTime(file.writeNanos());
    IntPredicate regretted = i -> compression.regrets(i, file.lengths()[i]);
    if (fragmented || IntStream.range(0, task.partitions()).anyMatch(regretted)) {
      try (BlockFile smaller = newFile(compression)) {
        Rewrite.copy(file, smaller, fragmented ? unused -> true : regretted, task);
        file.close();
        commit(smaller, false, compression);
      }
      return;
    }
    long start = System.nanoTime();
    lengths = file.lengths();
    resolver.writeMetadataFileAndCommit(
        task.dependency().shuffleId(), task.mapId(), lengths, file.checksums(), file.path());
    task.metrics().incWriteTime(System.nanoTime() - start);
    task.metrics().incBytesWritten(file.size());
  }

  private BlockFile newFile(Compression compression) throws IOException {
    File data = resolver.getDataFile(task.dependency().shuffleId(), task.mapId());
    return new BlockFile(resolver.createTempFile(data), task, compression);
  }

  @Override
  public Option<MapStatus> stop(boolean success) {
    Option<MapStatus> result = Option.apply(success ? status : null);
    status = null;
    return result;
  }

  @Override
  public long[] getPartitionLengths() {
    return lengths;
  }
}
