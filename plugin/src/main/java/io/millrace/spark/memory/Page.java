package io.millrace.spark.memory;

import java.util.Objects;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/**
 * Memory for serialized records, addressed as {@link Platform} does. It may hold any bytes at
 * first.
 *
 * @param array null off the heap
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record Page(byte @Nullable [] array, long offset, int size) {
  /** No page is larger. */
  public static final int LARGEST = 4 * 1024 * 1024;

  private static final int SMALLEST = 64 * 1024;
  private static final Spares<byte[]> SPARES = new Spares<>(byte[]::new);

  /** One of a few sizes, and a small part of what is held already. */
  public static int sizeAfter(long heldBytes) {
    return (int) Long.highestOneBit(Math.max(SMALLEST, Math.min(heldBytes / 4, LARGEST)))
        - Spares.HEADER;
  }

  public static Page allocate(int size, MemoryMode mode) {
    return mode == MemoryMode.OFF_HEAP
        ? new Page(null, Platform.allocateMemory(size), size)
        : new Page(SPARES.take(size), Platform.BYTE_ARRAY_OFFSET, size);
  }

  /** Once. Nothing may use the page afterwards. */
  public void free() {
    if (array == null) {
      Platform.freeMemory(offset);
    } else {
      SPARES.give(array, size);
    }
  }

  public void put(int at, byte[] bytes, int from, int length) {
    if (array == null) {
      long source =
          Platform.BYTE_ARRAY_OFFSET
              + (long) Objects.checkFromIndexSize(from, length, bytes.length);
      Platform.copyMemory(bytes, source, null, address(at, length), length);
    } else {
      System.arraycopy(bytes, from, array, at, length);
    }
  }

  /** Into the start of the array. */
  public void get(int at, byte[] bytes, int length) {
    Objects.checkFromIndexSize(0, length, bytes.length);
    Platform.copyMemory(array, address(at, length), bytes, Platform.BYTE_ARRAY_OFFSET, length);
  }

  public void putLong(int at, long value) {
    Platform.putLong(array, address(at, Long.BYTES), value);
  }

  public long getLong(int at) {
    return Platform.getLong(array, address(at, Long.BYTES));
  }

  /** Checked, since a stray address would crash the JVM. */
  private long address(int at, int length) {
    return offset + Objects.checkFromIndexSize(at, length, size);
  }
}
