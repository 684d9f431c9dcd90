package io.millrace.spark.read;

import org.apache.spark.MapOutputTracker;
import org.apache.spark.MapSizesByExecutorId;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkEnv;

/** The maps and partitions that one reader wants. Ends are exclusive. */
public record Range(int startMapIndex, int endMapIndex, int startPartition, int endPartition) {

  /** Asks Spark where the blocks are. */
  MapSizesByExecutorId locate(ShuffleDependency<?, ?, ?> dependency) {
    MapOutputTracker tracker = SparkEnv.get().mapOutputTracker();
    int shuffleId = dependency.shuffleId();
    if (dependency.isShuffleMergeFinalizedMarked()) {
      return tracker.getPushBasedShuffleMapSizesByExecutorId(
          shuffleId, startMapIndex, endMapIndex, startPartition, endPartition);
    }
    return new MapSizesByExecutorId(
        tracker.getMapSizesByExecutorId(
            shuffleId, startMapIndex, endMapIndex, startPartition, endPartition),
        true);
  }
}
