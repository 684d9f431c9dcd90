package io.millrace.spark.write;

import static org.apache.spark.memory.MemoryMode.ON_HEAP;

import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.internal.config.package$;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryManager;
import scala.Option;

/**
 * Takes execution memory only if it can be had at once. Spark's memory manager makes a task wait
 * for its share, and that is for ever if those who hold the memory wait for this task.
 */
final class SpareMemory {
  private SpareMemory() {}

  /** Gives what was granted: all the bytes, or none. */
  static long acquire(long bytes, MemoryConsumer consumer, TaskContext context) {
    SparkEnv env = SparkEnv.get();
    MemoryManager manager = env.memoryManager();
    // Spark's own locks, in its order. With them, nobody takes the memory that was found free.
    synchronized (context.taskMemoryManager()) {
      synchronized (manager) {
        long missing = bytes - free(manager);
        if (missing > 0 && missing <= borrowedByCache(env)) {
          env.blockManager().memoryStore().evictBlocksToFreeSpace(Option.empty(), missing, ON_HEAP);
        }
        return bytes <= free(manager) && isWithinShare(bytes, manager, context.taskAttemptId())
            ? context.taskMemoryManager().acquireExecutionMemory(bytes, consumer)
            : 0;
      }
    }
  }

  private static long free(MemoryManager manager) {
    return manager.maxOnHeapStorageMemory() - manager.onHeapStorageMemoryUsed();
  }

  /** What cached blocks hold beyond their region, and must give back to any task that asks. */
  private static long borrowedByCache(SparkEnv env) {
    MemoryManager manager = env.memoryManager();
    long all = manager.maxOnHeapStorageMemory() + manager.onHeapExecutionMemoryUsed();
    double region = all * (Double) env.conf().get(package$.MODULE$.MEMORY_STORAGE_FRACTION());
    return manager.onHeapStorageMemoryUsed() - (long) region;
  }

  /** Past its share, the task's manager would have other operators spill, and then might wait. */
  private static boolean isWithinShare(long bytes, MemoryManager manager, long taskId) {
    long granted = manager.acquireExecutionMemory(bytes, taskId, ON_HEAP);
    manager.releaseExecutionMemory(granted, taskId, ON_HEAP);
    return granted == bytes;
  }
}
