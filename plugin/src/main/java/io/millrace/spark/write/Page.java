package io.millrace.spark.write;

import java.lang.ref.WeakReference;
import java.util.Deque;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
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
record Page(byte @Nullable [] array, long offset, int size) {
  private static final int SMALLEST = 64 * 1024;
  private static final int LARGEST = 4 * 1024 * 1024;

  /** Room for an array's header. A whole power of two would take one more of G1's regions. */
  private static final int HEADER = 64;

  /**
   * Arrays pass from one task to the next, by size, since each large new one makes G1 start work.
   * The collector may take a spare one at any time, so nobody has to account for it.
   */
  private static final Map<Integer, Deque<WeakReference<byte[]>>> SPARE = new ConcurrentHashMap<>();

  /** One of a few sizes, and a small part of what is held already. */
  static int sizeAfter(long heldBytes) {
    return (int) Long.highestOneBit(Math.max(SMALLEST, Math.min(heldBytes / 4, LARGEST))) - HEADER;
  }

  static Page allocate(int size, MemoryMode mode) {
    if (mode == MemoryMode.OFF_HEAP) {
      return new Page(null, Platform.allocateMemory(size), size);
    }
    Deque<WeakReference<byte[]>> spare = spare(size);
    byte[] array = null;
    for (WeakReference<byte[]> next; array == null && (next = spare.poll()) != null; ) {
      array = next.get();
    }
    return new Page(array == null ? new byte[size] : array, Platform.BYTE_ARRAY_OFFSET, size);
  }

  /** Once. Nothing may use the page afterwards. */
  void free() {
    if (array == null) {
      Platform.freeMemory(offset);
    } else {
      spare(size).push(new WeakReference<>(array));
    }
  }

  void put(int at, byte[] bytes, int from, int length) {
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
  void get(int at, byte[] bytes, int length) {
    Objects.checkFromIndexSize(0, length, bytes.length);
    Platform.copyMemory(array, address(at, length), bytes, Platform.BYTE_ARRAY_OFFSET, length);
  }

  void putLong(int at, long value) {
    Platform.putLong(array, address(at, Long.BYTES), value);
  }

  long getLong(int at) {
    return Platform.getLong(array, address(at, Long.BYTES));
  }

  /** Checked, since a stray address would crash the JVM. */
  private long address(int at, int length) {
    return offset + Objects.checkFromIndexSize(at, length, size);
  }

  private static Deque<WeakReference<byte[]>> spare(int size) {
    return SPARE.computeIfAbsent(size, unused -> new ConcurrentLinkedDeque<>());
  }
}
