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
  /** Spark's sorter keeps 24 bytes for a row until it spills, and copies them to twice the room. */
  private static final int SORTERS_BYTES_PER_ROW = 3 * 24;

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
  private final boolean computesKeys;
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
    computesKeys = steps.stream().anyMatch(ComputedKey.class::isInstance);
    peakMemory = task.peakMemory;
  }

  /**
   * Copies the rows, or gives false: then it takes no more until it is drained.
   *
   * @param given the rows that Spark's sorter has taken so far
   */
  boolean add(Batch batch, long given) {
    synchronized (memory) {
      int rows = count + batch.rows();
      long sorters = rows + (context.taskMetrics().diskBytesSpilled() > 0 ? 0 : given);
      long forSorter =
          records.pageBytes() + sorters * SORTERS_BYTES_PER_ROW + memory.pageSizeBytes();
      long headroom = forSorter + (computesKeys ? records.pageBytes() : 0);
      records.setKeysHeadroom(forSorter);
      if (closed
          || file != null
          || records.pageBytes() >= Records.MOST_ROW_BYTES
          || !records.reserve(batch.size(), headroom)
          || !ids.reserve(rows, idGrant.getMode() == pageGrant.getMode() ? headroom : 0)) {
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
      if (file != null ? file.read(batch) : gather(batch, /* sorts= */ true)) {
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

  /** Unless it sorts, it goes on in the order that the rows have so far. */
  private boolean gather(Batch batch, boolean sorts) {
    batch.clear();
    while (delivered < count) {
      Sorter sorted = sorter == null ? ids.sorter(steps, count) : sorter;
      sorter = sorted;
      int end = Math.min(count, delivered + STRIDE);
      if (sorts) {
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
        file = RunFile.of(context, batch -> gather(batch, /* sorts= */ false));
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
