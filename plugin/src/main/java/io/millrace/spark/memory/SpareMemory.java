package io.millrace.spark.memory;

import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.internal.config.package$;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryManager;
import org.apache.spark.memory.MemoryMode;
import scala.Option;

/**
 * Takes execution memory only if it can be had at once. Spark's memory manager makes a task wait
 * for its share, and that is for ever if those who hold the memory wait for this task.
 */
public final class SpareMemory {
  private SpareMemory() {}

  /** The same as {@link #acquireFree}, but it first evicts what the cache has only borrowed. */
  public static long acquire(long bytes, MemoryConsumer consumer, TaskContext context) {
    if (bytes <= 0) {
      return 0;
    }
    SparkEnv env = SparkEnv.get();
    MemoryMode mode = consumer.getMode();
    synchronized (context.taskMemoryManager()) {
      synchronized (env.memoryManager()) {
        Pool pool = Pool.of(env.memoryManager(), mode);
        long missing = bytes - pool.free();
        if (missing > 0 && missing <= pool.borrowedByCache(env.conf())) {
          env.blockManager().memoryStore().evictBlocksToFreeSpace(Option.empty(), missing, mode);
        }
        return acquireFree(bytes, consumer, context);
      }
    }
  }

  /** In the consumer's own mode. Gives what was granted: all the bytes, or none. */
  public static long acquireFree(long bytes, MemoryConsumer consumer, TaskContext context) {
    MemoryManager manager = SparkEnv.get().memoryManager();
    MemoryMode mode = consumer.getMode();
    // Spark's own locks, in its order. With them, nobody takes the memory that was found free.
    synchronized (context.taskMemoryManager()) {
      synchronized (manager) {
        return bytes <= Pool.of(manager, mode).free()
                && isWithinShare(bytes, manager, context.taskAttemptId(), mode)
            ? context.taskMemoryManager().acquireExecutionMemory(bytes, consumer)
            : 0;
      }
    }
  }

  /** The memory of one mode, at one moment. */
  private record Pool(long execution, long cached, long free) {
    static Pool of(MemoryManager manager, MemoryMode mode) {
      boolean heap = mode == MemoryMode.ON_HEAP;
      long cached = heap ? manager.onHeapStorageMemoryUsed() : manager.offHeapStorageMemoryUsed();
      return new Pool(
          heap ? manager.onHeapExecutionMemoryUsed() : manager.offHeapExecutionMemoryUsed(),
          cached,
          (heap ? manager.maxOnHeapStorageMemory() : manager.maxOffHeapStorageMemory()) - cached);
    }

    /** What cached blocks hold beyond their region, and must give back to any task that asks. */
    long borrowedByCache(SparkConf conf) {
      double fraction = (Double) conf.get(package$.MODULE$.MEMORY_STORAGE_FRACTION());
      return cached - (long) ((execution + cached + free) * fraction);
    }
  }

  /** Past its share, the task's manager would have other operators spill, and then might wait. */
  private static boolean isWithinShare(
      long bytes, MemoryManager manager, long taskId, MemoryMode mode) {
    long granted = manager.acquireExecutionMemory(bytes, taskId, mode);
    manager.releaseExecutionMemory(granted, taskId, mode);
    return granted == bytes;
  }
}
