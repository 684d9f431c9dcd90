package io.millrace.spark.write;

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
  private static final int SMALLEST_PAGE = 64 * 1024;

  /** With its header it fills whole regions of the G1 collector, which then never copies it. */
  private static final int LARGEST_PAGE = 4 * 1024 * 1024 - 64;

  private final WriteTask task;
  private final Allowance allowance;
  private final @Nullable SizeEstimates estimates;
  private @Nullable SpillFile spills;
  private Chunks chunks;
  private long peakBytes;

  /** In place of the superclass's count, which is not safe between threads. */
  private volatile long granted;

  SpillingBuffer(WriteTask task, Allowance allowance) {
    super(task.context().taskMemoryManager(), MemoryMode.ON_HEAP);
    this.task = task;
    this.allowance = allowance;
    this.chunks = new Chunks(task.partitions());
    this.estimates =
        task.writesColumns() ? new SizeEstimates(task.partitions(), task.options().codec()) : null;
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
    int size = (int) Math.max(SMALLEST_PAGE, Math.min(held, LARGEST_PAGE));
    boolean allowed = permits(held + size);
    long needed = Math.max(0, Math.min(size, held + size - allowance.unaskedBytes()));
    long got = allowed && needed > 0 ? SpareMemory.acquire(needed, this, task.context()) : 0;
    synchronized (this) {
      granted += got;
      if (!allowed || got < needed) {
        spill();
        size = SMALLEST_PAGE;
      }
      chunks.addPage(size);
      peakBytes = Math.max(peakBytes, chunks.pageBytes());
    }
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
    if (chunks.pageBytes() > 0) {
      if (spills == null) {
        spills = new SpillFile(task);
      }
      long stored = spills.append(chunks);
      if (!allowance.streamed()) {
        TaskMetrics metrics = task.context().taskMetrics();
        metrics.incMemoryBytesSpilled(chunks.pageBytes());
        metrics.incDiskBytesSpilled(stored);
      }
      retire(task.partitions());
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
    retire(0);
  }

  /** For chunks that have been written. Whatever happens, they are never written again. */
  private synchronized void retire(int nextPartitions) throws IOException {
    try {
      if (estimates != null) {
        estimates.add(chunks);
      }
    } finally {
      startAfresh(nextPartitions);
    }
  }

  synchronized long[] plannedSizes(long[] lengths) {
    return estimates == null ? lengths : estimates.of(lengths);
  }

  synchronized void close() {
    startAfresh(0);
    release();
    if (estimates != null) {
      estimates.release();
    }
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
