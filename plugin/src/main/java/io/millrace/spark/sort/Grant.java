package io.millrace.spark.sort;

import io.millrace.spark.memory.SpareMemory;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.spark.TaskContext;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryMode;
import org.jspecify.annotations.Nullable;

/** The execution memory of one mode that a {@link Run} holds. It is used under the run's lock. */
final class Grant extends MemoryConsumer {
  private final TaskContext context;
  private final Spillable owner;
  private final AtomicLong granted = new AtomicLong();

  interface Spillable {
    void spill() throws IOException;
  }

  Grant(TaskContext context, MemoryMode mode, Spillable owner) {
    super(context.taskMemoryManager(), mode);
    this.context = context;
    this.owner = owner;
  }

  /** Gives null unless the bytes are free at once, and the headroom beside them. */
  <T> @Nullable T allocate(long bytes, long headroom, Supplier<T> allocator) {
    if (SpareMemory.acquireFree(bytes + headroom, this, context) == 0) {
      return null;
    }
    granted.addAndGet(bytes + headroom);
    release(headroom);
    try {
      return allocator.get();
    } catch (OutOfMemoryError e) {
      release(bytes); // The job holds more than the memory manager knows.
      return null;
    }
  }

  void release(long bytes) {
    if (bytes > 0) {
      granted.addAndGet(-bytes);
      taskMemoryManager.releaseExecutionMemory(bytes, this);
    }
  }

  @Override
  public long getUsed() {
    return granted.get();
  }

  @Override
  public long spill(long wanted, MemoryConsumer trigger) throws IOException {
    synchronized (taskMemoryManager) {
      long before = getUsed();
      owner.spill();
      return before - getUsed();
    }
  }
}
