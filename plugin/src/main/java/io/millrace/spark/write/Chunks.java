package io.millrace.spark.write;

import io.millrace.spark.memory.Page;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * The bytes of each partition, as a chain of chunks that are cut from shared pages. A partition's
 * chunks grow with it, so small partitions waste little and large ones are read in long runs.
 *
 * <p>A full chunk is followed by a link: the next one's page, start and size. So however much is
 * held, the heap needs only a few numbers for each partition.
 */
final class Chunks {
  private static final int SMALLEST_CHUNK = 256;
  private static final int LARGEST_CHUNK = 32 * 1024;
  private static final int LINK_BYTES = Long.BYTES;
  private static final int START_BITS = 24;
  private static final int SIZE_BITS = 16;

  // Each partition's numbers lie together in `tails`. All but the last are of its last chunk.
  private static final int PAGE = 0;
  private static final int END = 1;
  private static final int LIMIT = 2;
  private static final int CAPACITY = 3;
  private static final int NUMBERS = 4;

  /** The link to each partition's first chunk; 0 if it has none. */
  private final long[] heads;

  private final int[] tails;
  private final List<Page> pages = new ArrayList<>();
  private byte[] fromOffHeap = new byte[0];
  private int pageLeft;
  private long pageBytes;
  private int partitionsUsed;

  /** The partition that begins with the end of a record, since a spill has taken its start. */
  private int cutPartition = -1;

  private long cutBytes;

  Chunks(int partitions) {
    heads = new long[partitions];
    tails = new int[partitions * NUMBERS];
  }

  /** The size of all pages. */
  long pageBytes() {
    return pageBytes;
  }

  int partitionsUsed() {
    return partitionsUsed;
  }

  boolean holds(int partition) {
    return heads[partition] != 0;
  }

  /** Takes the page over. */
  void add(Page page) {
    pages.add(page);
    pageLeft = page.size();
    pageBytes += page.size();
  }

  /** Takes some of the bytes and says how many; none if it needs a page first. */
  int append(int partition, byte[] bytes, int offset, int length) {
    int tail = partition * NUMBERS;
    if (tails[tail + END] == tails[tail + LIMIT] && !extend(partition, length)) {
      return 0;
    }
    int end = tails[tail + END];
    int count = Math.min(length, tails[tail + LIMIT] - end);
    pages.get(tails[tail + PAGE]).put(end, bytes, offset, count);
    tails[tail + END] = end + count;
    return count;
  }

  private boolean extend(int partition, int needed) {
    if (pageLeft <= LINK_BYTES) {
      return false;
    }
    int tail = partition * NUMBERS;
    int wanted = Math.max(Math.max(SMALLEST_CHUNK, needed), tails[tail + CAPACITY] / 4);
    // Whole words, so that links are aligned.
    int size = Math.min(Math.min(wanted, LARGEST_CHUNK) & -LINK_BYTES, pageLeft - LINK_BYTES);
    int page = pages.size() - 1;
    int start = pages.get(page).size() - pageLeft;
    long link = ((long) page << START_BITS | start) << SIZE_BITS | size;
    if (holds(partition)) {
      pages.get(tails[tail + PAGE]).putLong(tails[tail + LIMIT], link);
    } else {
      heads[partition] = link;
      partitionsUsed++;
    }
    tails[tail + PAGE] = page;
    tails[tail + END] = start;
    tails[tail + LIMIT] = start + size;
    tails[tail + CAPACITY] = Math.min(tails[tail + CAPACITY] + size, 4 * LARGEST_CHUNK);
    pageLeft -= size + LINK_BYTES;
    return true;
  }

  /** Says that so many of the bytes that it has just taken are of a record that was cut. */
  void addToCutRecord(int partition, int bytes) {
    cutPartition = partition;
    cutBytes += bytes;
  }

  void copy(int partition, BlockStream target) throws IOException {
    if (partition == cutPartition) {
      target.beginInsideRecord(cutBytes);
    }
    int tail = partition * NUMBERS;
    for (long link = heads[partition]; link != 0; ) {
      int number = (int) (link >>> (START_BITS + SIZE_BITS));
      int start = (int) (link >>> SIZE_BITS) & ((1 << START_BITS) - 1);
      int limit = start + ((int) link & ((1 << SIZE_BITS) - 1));
      boolean last = number == tails[tail + PAGE] && limit == tails[tail + LIMIT];
      Page page = pages.get(number);
      copy(page, start, (last ? tails[tail + END] : limit) - start, target);
      link = last ? 0 : page.getLong(limit);
    }
  }

  private void copy(Page page, int start, int length, BlockStream target) throws IOException {
    byte[] array = page.array();
    if (array != null) {
      target.write(array, start, length);
      return;
    }
    if (fromOffHeap.length == 0) {
      fromOffHeap = new byte[LARGEST_CHUNK];
    }
    page.get(start, fromOffHeap, length);
    target.write(fromOffHeap, 0, length);
  }

  /** Frees the pages. Nothing may use these chunks afterwards. */
  void release() {
    pages.forEach(Page::free);
    pages.clear();
  }
}
