package io.millrace.spark.sort;

import io.millrace.sort.Sorter;
import io.millrace.sort.Step;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.memory.TaskMemoryManager;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.jspecify.annotations.Nullable;

/**
 * Takes rows while memory is free, gives them back in order, and is then empty for the next.
 *
 * <p>It leaves Spark's sorter the memory to take its rows in. A task's share still shrinks when
 * other tasks start, and the sorter would then fail for want of a page. So a run that is asked for
 * its memory moves the rows that it has not delivered to a file, as far sorted as they are.
 *
 * <p>Any thread of the task may ask, and holds the task's memory manager as it does. That is
 * therefore the one lock.
 */
final class Run {
  /**
   * Enough for a partition of 64 MB, compressed. It bounds the time for which a kill goes unseen.
   */
  private static final long MOST_BYTES = 256L << 20;

  /** Spark's sorter keeps 24 bytes for a row, in an array that grows by doubling. */
  private static final int SORTERS_BYTES_PER_ROW = 48;

  /** So many rows are not in order by chance. */
  private static final int SAMPLE = 64;

  /** As many rows as stay in the cache from their first touch until they are copied. */
  private static final int STRIDE = 128;

  private final TaskContext context;
  private final TaskMemoryManager memory;
  private final Grant pageGrant;
  private final Grant idGrant;
  private final Records records;
  private final Ids ids;
  private final List<Step> steps;
  private final SQLMetric peakMemory;
  private int count;
  private int delivered;
  private @Nullable Sorter sorter;
  private @Nullable RunFile file;
  private boolean sorting;
  private boolean closed;
  private long peakBytes;

  /** It keeps the compiler from dropping the reads that bring rows into the cache. */
  @SuppressWarnings("UnusedVariable")
  private int touched;

  Run(TaskContext context, SortedRunsTask task) {
    this.context = context;
    memory = context.taskMemoryManager();
    pageGrant = new Grant(context, memory.getTungstenMemoryMode(), this::spill);
    idGrant = new Grant(context, MemoryMode.ON_HEAP, this::spill);
    records = new Records(pageGrant);
    ids = new Ids(idGrant);
    steps = KeySteps.of(task.keys, task.fields, records);
    peakMemory = task.peakMemory;
  }

  /** Copies the rows, or gives false: then it takes no more until it is drained. */
  boolean add(Batch batch) {
    synchronized (memory) {
      int rows = count + batch.rows();
      long headroom =
          records.pageBytes() + (long) rows * SORTERS_BYTES_PER_ROW + memory.pageSizeBytes();
      if (closed
          || file != null
          || records.pageBytes() >= MOST_BYTES
          || !records.reserve(batch.size(), headroom)
          || !ids.reserve(rows)) {
        return false;
      }
      records.add(batch, ids.array(), count);
      count = rows;
      return true;
    }
  }

  /** Whether the first rows came nearly in order, or in the reverse. Spark sorts either quickly. */
  boolean startsInOrder() {
    synchronized (memory) {
      int size = Math.min(count, SAMPLE);
      if (size == 0) {
        return false;
      }
      Sorter sample = ids.sorterOfCopy(steps, size);
      settle(sample, size);
      int forwards = 0;
      int backwards = 0;
      for (int place = 0; place < size; place++) {
        int arrival = Arrays.binarySearch(ids.array(), 0, size, sample.id(place));
        forwards += Math.abs(arrival - place);
        backwards += Math.abs(arrival - (size - 1 - place));
      }
      // In no order, a row is a third of the sample away from its place.
      return Math.min(forwards, backwards) <= size * size / 16;
    }
  }

  /** Fills the batch with the next rows. When there are none, it gives false and holds nothing. */
  boolean drain(Batch batch) throws IOException {
    synchronized (memory) {
      if (closed) {
        throw new IllegalStateException("The task has ended.");
      }
      if (file != null ? file.read(batch) : gather(batch, steps)) {
        return true;
      }
      clear();
      return false;
    }
  }

  /** Drops all rows. */
  void clear() {
    synchronized (memory) {
      free();
      if (file != null) {
        file.close();
        file = null;
      }
    }
  }

  /** For good. Any thread may call it. */
  void close() {
    synchronized (memory) {
      closed = true;
      clear();
    }
  }

  /** Without steps, it goes on in the order that the rows have. */
  private boolean gather(Batch batch, List<Step> order) {
    batch.clear();
    while (delivered < count) {
      Sorter sorted = sorter == null ? ids.sorter(order, count) : sorter;
      sorter = sorted;
      int end = Math.min(count, delivered + STRIDE);
      if (!order.isEmpty()) {
        settle(sorted, delivered + 1);
        touch(sorted, end);
        settle(sorted, end);
      }
      for (; delivered < end; delivered++) {
        int id = sorted.id(delivered);
        if (!batch.add(records.base(id), records.row(id), records.length(id))) {
          return true;
        }
      }
    }
    return batch.hasNext();
  }

  /** The rows lie at random places. In a loop this short, the processor fetches many at once. */
  private void touch(Sorter sorted, int end) {
    int sum = 0;
    for (int position = delivered; position < end; position++) {
      sum += records.length(sorted.id(position));
    }
    touched = sum;
  }

  private void settle(Sorter sorted, int end) {
    sorting = true;
    try {
      sorted.settle(end);
    } finally {
      sorting = false;
    }
  }

  /** If it fails, nothing is lost: the consumer that asked may catch the failure and go on. */
  private void spill() throws IOException {
    if (sorting) {
      return; // A user's function in a key is asking.
    }
    if (delivered < count) {
      int deliveredBefore = delivered;
      Sorter sorterBefore = sorter;
      try {
        file = RunFile.of(context, batch -> gather(batch, List.of()));
      } finally {
        delivered = deliveredBefore;
        sorter = sorterBefore;
      }
      context.taskMetrics().incMemoryBytesSpilled(heldBytes());
    }
    free();
  }

  private long heldBytes() {
    return pageGrant.getUsed() + idGrant.getUsed();
  }

  private void free() {
    if (heldBytes() > peakBytes) {
      peakMemory.add(heldBytes() - peakBytes);
      peakBytes = heldBytes();
    }
    sorter = null;
    count = 0;
    delivered = 0;
    records.free();
    ids.free();
  }
}
