package io.millrace.bench.netty;

import io.millrace.serve.ShuffleFiles.Locator;
import java.io.File;
import java.nio.file.Path;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.apache.spark.network.BlockDataManager;
import org.apache.spark.network.buffer.ManagedBuffer;
import org.apache.spark.network.client.StreamCallbackWithID;
import org.apache.spark.network.shuffle.checksum.Cause;
import org.apache.spark.shuffle.IndexShuffleBlockResolver;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.StorageLevel;
import scala.Option;
import scala.reflect.ClassTag;

/**
 * Stands where Spark's block manager does, and like it hands a shuffle block to Spark's resolver.
 */
final class IndexedBlocks implements BlockDataManager {
  private final IndexShuffleBlockResolver resolver;

  IndexedBlocks(SparkConf conf, Path directory) {
    Locator files = Locator.in(directory);
    resolver =
        new IndexShuffleBlockResolver(conf, null, Map.of()) {
          @Override
          public File getIndexFile(int shuffleId, long mapId, Option<String[]> directories) {
            return files.indexFile(shuffleId, mapId).toFile();
          }

          @Override
          public File getDataFile(int shuffleId, long mapId, Option<String[]> directories) {
            return files.dataFile(shuffleId, mapId).toFile();
          }
        };
  }

  @Override
  public ManagedBuffer getLocalBlockData(BlockId block) {
    return resolver.getBlockData(block, Option.empty());
  }

  @Override
  public Cause diagnoseShuffleBlockCorruption(BlockId block, long checksum, String algorithm) {
    throw notPartOfAFetch();
  }

  @Override
  public String[] getLocalDiskDirs() {
    throw notPartOfAFetch();
  }

  @Override
  public ManagedBuffer getHostLocalShuffleData(BlockId block, String[] directories) {
    throw notPartOfAFetch();
  }

  @Override
  public boolean putBlockData(
      BlockId block, ManagedBuffer data, StorageLevel level, ClassTag<?> type) {
    throw notPartOfAFetch();
  }

  @Override
  public StreamCallbackWithID putBlockDataAsStream(
      BlockId block, StorageLevel level, ClassTag<?> type) {
    throw notPartOfAFetch();
  }

  @Override
  public void releaseLock(BlockId block, Option<TaskContext> task) {
    throw notPartOfAFetch();
  }

  private static UnsupportedOperationException notPartOfAFetch() {
    return new UnsupportedOperationException("The benchmark only serves shuffle blocks.");
  }
}
