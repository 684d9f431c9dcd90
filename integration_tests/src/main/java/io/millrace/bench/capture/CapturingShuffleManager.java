package io.millrace.bench.capture;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.network.buffer.ManagedBuffer;
import org.apache.spark.scheduler.MapStatus;
import org.apache.spark.shuffle.ShuffleHandle;
import org.apache.spark.shuffle.sort.SortShuffleManager;
import org.apache.spark.sql.execution.UnsafeRowSerializer;
import org.apache.spark.storage.ShuffleBlockId;
import scala.Option;

/**
 * Spark's own shuffle, for a local master, which can save what was written. Compression stays on,
 * since adaptive execution plans by the stored sizes.
 */
public final class CapturingShuffleManager extends SortShuffleManager {
  /** ExecutorBlocks a dependency also keeps Spark's cleaner from its files. */
  private final Queue<ShuffleDependency<?, ?, ?>> unsaved = new ConcurrentLinkedQueue<>();

  public CapturingShuffleManager(SparkConf conf) {
    super(conf);
  }

  @Override
  public <K, V, C> ShuffleHandle registerShuffle(int id, ShuffleDependency<K, V, C> dependency) {
    if (dependency.serializer() instanceof UnsafeRowSerializer) {
      unsaved.add(dependency);
    }
    return super.registerShuffle(id, dependency);
  }

  /** Saves the SQL shuffles since the last call, and gives their uncompressed bytes. */
  public long save(Path directory, String job) throws IOException {
    var tracker = (MapOutputTrackerMaster) SparkEnv.get().mapOutputTracker();
    long bytes = 0;
    for (var shuffle = unsaved.poll(); shuffle != null; shuffle = unsaved.poll()) {
      // Adaptive execution may drop a stage before it starts, or before it ends.
      var status = tracker.shuffleStatuses().get(shuffle.shuffleId());
      MapStatus[] maps = status.isEmpty() ? new MapStatus[0] : status.get().mapStatuses();
      for (int index = 0; index < maps.length; index++) {
        if (maps[index] != null) {
          CapturedMap map = read(shuffle, maps[index].mapId());
          String name = job + "-" + shuffle.shuffleId() + "-" + index + CapturedMap.SUFFIX;
          map.write(directory.resolve(name));
          bytes += map.bytes();
        }
      }
    }
    return bytes;
  }

  private CapturedMap read(ShuffleDependency<?, ?, ?> shuffle, long mapId) throws IOException {
    List<byte[]> blocks = new ArrayList<>();
    for (int partition = 0; partition < shuffle.partitioner().numPartitions(); partition++) {
      blocks.add(read(new ShuffleBlockId(shuffle.shuffleId(), mapId, partition)));
    }
    try {
      return new CapturedMap(
          (Integer) FieldUtils.readField(shuffle.serializer(), "numFields", true), blocks);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  private byte[] read(ShuffleBlockId block) throws IOException {
    ManagedBuffer stored = shuffleBlockResolver().getBlockData(block, Option.empty());
    if (stored.size() == 0) {
      return new byte[0];
    }
    try (InputStream rows =
        SparkEnv.get().serializerManager().wrapStream(block, stored.createInputStream())) {
      return rows.readAllBytes();
    }
  }
}
