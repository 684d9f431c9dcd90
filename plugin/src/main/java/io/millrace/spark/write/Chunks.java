package io.millrace.spark.write;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of each partition, as a chain of chunks that are cut from shared pages. A partition's
 * chunks double in size, so small partitions waste little and large ones are read in long runs.
 */
final class Chunks {
  private static final int SMALLEST_CHUNK = 256;
  private static final int LARGEST_CHUNK = 32 * 1024;

  private final @Nullable Chunk[] first;
  private final @Nullable Chunk[] last;
  private final List<byte[]> pages = new ArrayList<>();
  private byte[] page = new byte[0];
  private int pageUsed;
  private long pageBytes;
  private int partitionsUsed;

  /** The partition that begins with the end of a record, since a spill has taken its start. */
  private int cutPartition;

  private long cutBytes;

  Chunks(int partitions) {
    first = new Chunk[partitions];
    last = new Chunk[partitions];
  }

  /** The size of all pages. */
  long pageBytes() {
    return pageBytes;
  }

  int partitionsUsed() {
    return partitionsUsed;
  }

  void addPage(int bytes) {
    page = Pages.take(bytes);
    pages.add(page);
    pageUsed = 0;
    pageBytes += bytes;
  }

  /** Takes some of the bytes and says how many; none if it needs a page first. */
  int append(int partition, byte[] bytes, int offset, int length) {
    Chunk chunk = last[partition];
    if (chunk == null || chunk.end == chunk.limit) {
      if (pageUsed == page.length) {
        return 0;
      }
      chunk = extend(partition, chunk);
    }
    int count = Math.min(length, chunk.limit - chunk.end);
    System.arraycopy(bytes, offset, chunk.page, chunk.end, count);
    chunk.end += count;
    return count;
  }

  private Chunk extend(int partition, @Nullable Chunk full) {
    int wanted = full == null ? 0 : Math.min(2 * (full.limit - full.start), LARGEST_CHUNK);
    int size = Math.min(Math.max(wanted, SMALLEST_CHUNK), page.length - pageUsed);
    Chunk chunk = new Chunk(page, pageUsed, size);
    pageUsed += size;
    if (full == null) {
      first[partition] = chunk;
      partitionsUsed++;
    } else {
      full.next = chunk;
    }
    last[partition] = chunk;
    return chunk;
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
    for (Chunk chunk = first[partition]; chunk != null; chunk = chunk.next) {
      target.write(chunk.page, chunk.start, chunk.end - chunk.start);
    }
  }

  /** Hands the pages on. Nothing may use these chunks afterwards. */
  void release() {
    pages.forEach(Pages::giveBack);
  }

  private static final class Chunk {
    final byte[] page;
    final int start;
    final int limit;
    int end;
    @Nullable Chunk next;

    Chunk(byte[] page, int start, int size) {
      this.page = page;
      this.start = start;
      this.limit = start + size;
      this.end = start;
    }
  }
}
