package io.millrace.spark.write;

import java.lang.ref.WeakReference;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;

/**
 * Passes pages from one task to the next, since each large new array makes G1 start work. The
 * collector may take a spare page at any time, so nobody has to account for it.
 */
final class Pages {
  /** By size, of which writers use only a few. */
  private static final Map<Integer, Deque<WeakReference<byte[]>>> SPARE = new ConcurrentHashMap<>();

  private Pages() {}

  /** The page may hold any bytes. */
  static byte[] take(int size) {
    Deque<WeakReference<byte[]>> spare = spare(size);
    for (var next = spare.poll(); next != null; next = spare.poll()) {
      byte[] page = next.get();
      if (page != null) {
        return page;
      }
    }
    return new byte[size];
  }

  static void giveBack(byte[] page) {
    spare(page.length).push(new WeakReference<>(page));
  }

  private static Deque<WeakReference<byte[]>> spare(int size) {
    return SPARE.computeIfAbsent(size, unused -> new ConcurrentLinkedDeque<>());
  }
}
