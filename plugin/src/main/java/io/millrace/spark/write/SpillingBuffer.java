package io.millrace.spark.write;

import io.millrace.spark.memory.Page;
import io.millrace.spark.memory.SpareMemory;
import java.io.IOException;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryMode;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of each partition, in memory as far as the allowance goes, and in spills. A spill may
 * cut a record in two, since a block is its spilled parts and the rest, joined in order.
 *
 * <p>Any thread of the task may ask it to spill, and holds the memory manager's lock as it does. So
 * memory is never asked for under this object's lock.
 */
final class SpillingBuffer extends MemoryConsumer {
  /** What it holds though the memory manager refuses. Spark's writer has twice that in buffers. */
  private static final long UNGRANTED_BYTES = 1 << 20;

  private final WriteTask task;
  private final Allowance allowance;
  private final Compression compression;
  private @Nullable SpillFile spills;
  private Chunks chunks;
  private long peakBytes;
  private long allBytes;
  private int spillsForMemory;

  /** In place of the superclass's count, which is not safe between threads. */
  private volatile long granted;

  SpillingBuffer(WriteTask task, Allowance allowance, Compression compression) {
    super(
        task.context().taskMemoryManager(),
        task.context().taskMemoryManager().getTungstenMemoryMode());
    this.task = task;
    this.allowance = allowance;
    this.compression = compression;
    this.chunks = new Chunks(task.partitions());
  }

  void append(Batch batch) throws IOException {
    while (!appendSome(batch)) {
      addPage();
    }
  }

  private synchronized boolean appendSome(Batch batch) {
    return batch.moveTo(chunks);
  }

  /** An empty buffer gets its page whatever is granted, so a task without memory still ends. */
  private void addPage() throws IOException {
    long held = heldBytes();
    int size = Page.sizeAfter(held);
    if (!permits(held + size)) {
      spillByRule();
    } else {
      if (!allowance.streamed()) {
        askFor(held + size);
      }
      if (tryAddPage(size)) {
        return;
      }
      spill();
    }
    add(Page.allocate(Page.sizeAfter(0), MemoryMode.ON_HEAP));
  }

  /** For so many bytes in all. */
  private void askFor(long total) {
    grant(SpareMemory.acquire(total - granted, this, task.context()));
    long others = taskMemoryManager.getMemoryConsumptionForThisTask() - granted;
    if (total - granted > UNGRANTED_BYTES && others > Math.max(UNGRANTED_BYTES, granted / 8)) {
      // As Spark's writer does, though it may wait for a share. Many small spills cost bytes.
      grant(taskMemoryManager.acquireExecutionMemory(total - granted, this));
    }
  }

  private synchronized void grant(long bytes) {
    granted += bytes;
  }

  private synchronized boolean tryAddPage(int size) {
    long ungranted = chunks.pageBytes() + size - granted;
    if (ungranted > 0 && Math.max(ungranted, size) > UNGRANTED_BYTES && !allowance.streamed()) {
      return false;
    }
    Page page;
    try {
      page = Page.allocate(size, ungranted > 0 ? MemoryMode.ON_HEAP : getMode());
    } catch (OutOfMemoryError e) {
      return false; // The job holds more than the memory manager knows. Spark's writer spills too.
    }
    add(page);
    return true;
  }

  private synchronized void add(Page page) {
    chunks.add(page);
    allBytes += page.size();
    peakBytes = Math.max(peakBytes, chunks.pageBytes());
  }

  private synchronized boolean permits(long bytes) {
    return allowance.permits(bytes, chunks.partitionsUsed());
  }

  private synchronized long heldBytes() {
    return chunks.pageBytes();
  }

  @Override
  public long getUsed() {
    return granted;
  }

  /** If it fails, nothing is lost: the consumer that asked may catch the failure and go on. */
  @Override
  public synchronized long spill(long wanted, MemoryConsumer trigger) throws IOException {
    spillsForMemory += chunks.pageBytes() > 0 && !allowance.streamed() ? 1 : 0;
    return spillByRule();
  }

  /** Where the allowance calls for it. Gives the execution memory that it has released. */
  synchronized long spillByRule() throws IOException {
    if (chunks.pageBytes() > 0) {
      if (spills == null) {
        spills = new SpillFile(task);
      }
      long stored = spills.append(chunks, compression, /* pauses= */ allowance.streamed());
      if (!allowance.streamed()) {
        TaskMetrics metrics = task.context().taskMetrics();
        metrics.incMemoryBytesSpilled(chunks.pageBytes());
        metrics.incDiskBytesSpilled(stored);
      }
      startAfresh(task.partitions());
    }
    return release();
  }

  synchronized void writeTo(BlockFile file) throws IOException {
    for (int partition = 0, all = task.partitions(); partition < all; partition++) {
      if (spills != null) {
        spills.copy(partition, file.compressed());
      }
      chunks.copy(partition, file.plain());
      file.endBlock();
    }
    startAfresh(0);
    release();
  }

  /**
   * Whether spills have cut the blocks into shorter streams than Spark's writer would have left. It
   * waits until it has a page of memory, and a setting has it compress its spills anew.
   */
  synchronized boolean isFragmented() {
    return spills != null
        && !allowance.streamed()
        && (!task.options().joinsSpills()
            || (spillsForMemory > 0
                && allBytes / (spillsForMemory + 1) < taskMemoryManager.pageSizeBytes() / 2));
  }

  synchronized void close() {
    startAfresh(0);
    release();
    if (spills != null) {
      spills.close();
    }
    if (!allowance.streamed()) {
      task.context().taskMetrics().incPeakExecutionMemory(peakBytes);
    } else if (spills != null) {
      task.metrics().incWriteTime(spills.writeNanos());
    }
  }

  private synchronized void startAfresh(int partitions) {
    Chunks old = chunks;
    chunks = new Chunks(partitions);
    old.release();
  }

  private synchronized long release() {
    long released = granted;
    granted = 0;
    if (released > 0) {
      taskMemoryManager.releaseExecutionMemory(released, this);
    }
    return released;
  }
}
