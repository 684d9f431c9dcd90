package io.millrace.spark.write;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryMode;

/**
 * The bytes of each partition, in memory that the task's memory manager granted, and in spills. A
 * spill may cut a record in two, since a block is its spilled parts and the rest, joined in order.
 *
 * <p>Any thread of the task may ask it to spill, and holds the memory manager's lock as it does. So
 * memory is never asked for under this object's lock.
 */
final class SpillingBuffer extends MemoryConsumer {
  private static final int SMALLEST_PAGE = 64 * 1024;

  /** With its header it fills whole regions of the G1 collector, which then never copies it. */
  private static final int LARGEST_PAGE = 4 * 1024 * 1024 - 64;

  /** A task that is starved of memory makes thousands. The rest are opened for each block. */
  private static final int OPEN_SPILLS = 64;

  private final WriteTask task;
  private final List<Spill> spills = new ArrayList<>();
  private Chunks chunks;
  private long peakBytes;

  /** In place of the superclass's count, which is not safe between threads. */
  private volatile long granted;

  SpillingBuffer(WriteTask task) {
    super(task.context().taskMemoryManager(), MemoryMode.ON_HEAP);
    this.task = task;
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
    int size = (int) Math.max(SMALLEST_PAGE, Math.min(held, LARGEST_PAGE));
    long needed = Math.max(0, Math.min(size, held + size - task.options().unaskedBytes()));
    long got = needed == 0 ? 0 : taskMemoryManager.acquireExecutionMemory(needed, this);
    synchronized (this) {
      granted += got;
      if (got < needed) {
        spill();
        size = SMALLEST_PAGE;
      }
      chunks.addPage(size);
      peakBytes = Math.max(peakBytes, chunks.pageBytes());
    }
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
      Spill spill = Spill.of(chunks, task);
      spills.add(spill);
      TaskMetrics metrics = task.context().taskMetrics();
      metrics.incMemoryBytesSpilled(chunks.pageBytes());
      metrics.incDiskBytesSpilled(spill.size());
      startAfresh(task.partitions());
    }
    return release();
  }

  synchronized void writeTo(BlockFile file) throws IOException {
    for (int partition = 0; partition < task.partitions(); partition++) {
      for (int i = 0; i < spills.size(); i++) {
        spills.get(i).copy(partition, file.compressed());
        if (i >= OPEN_SPILLS) {
          spills.get(i).pause();
        }
      }
      chunks.copy(partition, file.plain());
      file.endBlock();
    }
  }

  synchronized void close() {
    startAfresh(0);
    release();
    spills.forEach(Spill::delete);
    task.context().taskMetrics().incPeakExecutionMemory(peakBytes);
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
