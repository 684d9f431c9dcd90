package io.millrace.spark.sort;

import io.millrace.spark.memory.Spares;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Objects;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.array.ByteArrayMethods;
import org.jspecify.annotations.Nullable;

/**
 * A few rows on their way into a {@link Run}, or out of it. So a run is locked once for many rows,
 * and may be spilled while Spark's sorter is copying one.
 *
 * <p>Here and in a run's pages, a record is a row's length (4 bytes), the id of its computed key (4
 * bytes), and the row, padded to whole words.
 */
final class Batch {
  static final int CAPACITY = 32 * 1024 - Spares.HEADER;
  static final int HEADER = 8;

  /** Up to here, a loop over words is quicker than a call that checks its arguments. */
  private static final int SHORT_ROW = 128;

  private final byte[] bytes = new byte[CAPACITY];
  private int size;
  private int rows;
  private int taken;

  static int recordSize(int rowLength) {
    return HEADER + ByteArrayMethods.roundNumberOfBytesToNearestWord(rowLength);
  }

  boolean add(UnsafeRow row) {
    return add(row.getBaseObject(), row.getBaseOffset(), row.getSizeInBytes());
  }

  /** Gives false if the row does not fit. */
  boolean add(@Nullable Object base, long offset, int length) {
    if (length > CAPACITY - HEADER - size) {
      return false;
    }
    int next = size + recordSize(length);
    Objects.checkFromToIndex(size + HEADER, next, CAPACITY);
    Platform.putInt(bytes, address(size), length);
    copy(base, offset, address(size + HEADER), length);
    size = next;
    rows++;
    return true;
  }

  private void copy(@Nullable Object base, long from, long to, int length) {
    if (length > SHORT_ROW || length % Long.BYTES != 0) {
      Platform.copyMemory(base, from, bytes, to, length);
      return;
    }
    for (int at = 0; at < length; at += Long.BYTES) {
      Platform.putLong(bytes, to + at, Platform.getLong(base, from + at));
    }
  }

  boolean hasNext() {
    return taken < size;
  }

  /** Points the row at the next one, which lasts until the batch is filled again. */
  UnsafeRow next(UnsafeRow row) {
    int length = lengthAt(taken);
    row.pointTo(bytes, address(taken + HEADER), length);
    taken += recordSize(length);
    return row;
  }

  void rewind() {
    taken = 0;
  }

  void clear() {
    size = 0;
    rows = 0;
    taken = 0;
  }

  int rows() {
    return rows;
  }

  int size() {
    return size;
  }

  byte[] bytes() {
    return bytes;
  }

  int lengthAt(int record) {
    return Platform.getInt(bytes, address(record));
  }

  /** The null bits of a row's first 64 fields. */
  long nullsAt(int record) {
    return Platform.getLong(bytes, address(record + HEADER));
  }

  void writeTo(DataOutput out) throws IOException {
    out.writeInt(size);
    out.write(bytes, 0, size);
  }

  /** It checks the lengths, since a damaged one would crash the JVM. */
  void readFrom(DataInput in) throws IOException {
    clear();
    int end = in.readInt();
    in.readFully(bytes, 0, end);
    for (; size < end; rows++) {
      Objects.checkFromIndexSize(size + HEADER, lengthAt(size), end);
      size += recordSize(lengthAt(size));
    }
  }

  private static long address(int at) {
    return Platform.BYTE_ARRAY_OFFSET + (long) at;
  }
}
