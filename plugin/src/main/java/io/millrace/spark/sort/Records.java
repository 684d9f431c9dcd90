package io.millrace.spark.sort;

import io.millrace.spark.memory.Page;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/**
 * The pages of a run, which hold the records of {@link Batch}es and of computed keys. A record's id
 * is its page and its place there, so ids ascend, and the sort needs no table of addresses.
 */
final class Records {
  /** Enough for a partition of 64 MB, compressed. Computed keys may take as much again. */
  static final long MOST_ROW_BYTES = 256L << 20;

  private static final int WORD_BITS = 3;
  private static final int PLACE_BITS = Integer.numberOfTrailingZeros(Page.LARGEST) - WORD_BITS;

  private final Grant grant;
  private Page[] pages = new Page[0];
  private int used;
  private long pageBytes;
  private long nulls;
  private long keysHeadroom;

  Records(Grant grant) {
    this.grant = grant;
  }

  /**
   * Makes room for so many bytes in the last page, if memory is free.
   *
   * @param headroom what must stay free beside a new page
   */
  boolean reserve(int bytes, long headroom) {
    int needed = bytes + Long.BYTES; // So that a word can be read at any byte of a record.
    if (pages.length > 0 && needed <= pages[pages.length - 1].size() - used) {
      return true;
    }
    int size = Page.sizeAfter(pageBytes);
    Page page =
        needed > size || pageBytes >= 2 * MOST_ROW_BYTES
            ? null
            : grant.allocate(size, headroom, () -> Page.allocate(size, grant.getMode()));
    if (page == null) {
      return false;
    }
    pages = Arrays.copyOf(pages, pages.length + 1);
    pages[pages.length - 1] = page;
    pageBytes += size;
    used = 0;
    return true;
  }

  /** Into the room that was reserved. The ids go into the array, from that position on. */
  void add(Batch batch, long[] ids, int position) {
    pages[pages.length - 1].put(used, batch.bytes(), 0, batch.size());
    int first = nextId();
    long anyNulls = nulls;
    for (int at = 0; at < batch.size(); at += Batch.recordSize(batch.lengthAt(at))) {
      ids[position++] = (long) first + (at >>> WORD_BITS);
      anyNulls |= batch.nullsAt(at);
    }
    nulls = anyNulls;
    used += batch.size();
  }

  /** What must stay free beside the pages of computed keys. */
  void setKeysHeadroom(long bytes) {
    keysHeadroom = bytes;
  }

  /** Keeps a row's computed key, in place of any earlier one. Gives false if there is no room. */
  boolean setKey(int id, UnsafeRow key) {
    int length = key.getSizeInBytes();
    if (length > Page.LARGEST || !reserve(Batch.recordSize(length), keysHeadroom)) {
      return false;
    }
    int keyId = nextId();
    Platform.copyMemory(key.getBaseObject(), key.getBaseOffset(), base(keyId), row(keyId), length);
    Platform.putInt(base(id), row(id) - Integer.BYTES, keyId);
    used += Batch.recordSize(length);
    return true;
  }

  int keyOf(int id) {
    return Platform.getInt(base(id), row(id) - Integer.BYTES);
  }

  @Nullable Object base(int id) {
    return pages[id >>> PLACE_BITS].array();
  }

  /** Where the record's row starts, in its {@link #base}. */
  long row(int id) {
    int place = (id & ((1 << PLACE_BITS) - 1)) << WORD_BITS;
    return pages[id >>> PLACE_BITS].offset() + place + Batch.HEADER;
  }

  int length(int id) {
    return Platform.getInt(base(id), row(id) - Batch.HEADER);
  }

  /** False only if no row has a null in that field. */
  boolean mayBeNull(int ordinal) {
    return ordinal >= Long.SIZE || (nulls >>> ordinal & 1) != 0;
  }

  long pageBytes() {
    return pageBytes;
  }

  void free() {
    for (Page page : pages) {
      page.free();
    }
    pages = new Page[0];
    pageBytes = 0;
    nulls = 0;
    grant.release(grant.getUsed());
  }

  private int nextId() {
    return (pages.length - 1) << PLACE_BITS | used >>> WORD_BITS;
  }
}
