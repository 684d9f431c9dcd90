package io.millrace.spark.memory;

import java.lang.ref.WeakReference;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.IntFunction;

/**
 * Arrays of a few lengths that pass from one task to the next, since each large new one makes G1
 * start work. The collector may take a spare one at any time, so nobody has to account for it.
 */
public final class Spares<A> {
  /** Bytes for an array's header. A whole power of two would take one more of G1's regions. */
  public static final int HEADER = 64;

  private final Map<Integer, Deque<WeakReference<A>>> byLength = new ConcurrentHashMap<>();
  private final IntFunction<A> allocator;

  public Spares(IntFunction<A> allocator) {
    this.allocator = allocator;
  }

  /** It may hold anything. */
  public A take(int length) {
    Deque<WeakReference<A>> spare = spare(length);
    A array = null;
    for (WeakReference<A> next; array == null && (next = spare.poll()) != null; ) {
      array = next.get();
    }
    return array == null ? allocator.apply(length) : array;
  }

  /** Nothing may use the array afterwards. */
  public void give(A array, int length) {
    spare(length).push(new WeakReference<>(array));
  }

  private Deque<WeakReference<A>> spare(int length) {
    return byLength.computeIfAbsent(length, unused -> new ConcurrentLinkedDeque<>());
  }
}
