package io.millrace.memory;

import io.millrace.loop.Waiters;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** A fixed number of windows of one size. Loop-confined. */
public final class WindowPool {
  // A stack: the window used last is the one most likely to be in the processor's cache.
  private final Deque<Window> free = new ArrayDeque<>();
  private final Waiters waiters = new Waiters(() -> !free.isEmpty());
  private final int capacity;
  private final int windowSize;

  WindowPool(ByteBuffer arena, int start, int capacity, int windowSize) {
    this.capacity = capacity;
    this.windowSize = windowSize;
    for (int i = 0; i < capacity; i++) {
      int offset = start + i * (Window.HEADROOM + windowSize) + Window.HEADROOM;
      free.add(new Window(this, arena, offset, windowSize));
    }
  }

  /** A window for the caller to own; or null, and then {@code retry} runs once one is free. */
  public @Nullable Window acquire(Runnable retry) {
    Window window = free.poll();
    if (window == null) {
      waiters.add(retry);
    } else {
      window.markTaken();
    }
    return window;
  }

  public int capacity() {
    return capacity;
  }

  public int windowSize() {
    return windowSize;
  }

  public int available() {
    return free.size();
  }

  public int inUse() {
    return capacity - free.size();
  }

  void takeBack(Window window) {
    free.push(window);
    waiters.wake();
  }
}
