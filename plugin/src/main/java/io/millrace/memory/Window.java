package io.millrace.memory;

import java.nio.ByteBuffer;

/** A fixed piece of registered memory. Its owner releases it exactly once, on the pool's loop. */
public final class Window {
  /** Room in front of each window for a message header, which must live as long as the send. */
  public static final int HEADROOM = 64;

  private final WindowPool pool;
  private final ByteBuffer arena;
  private final int offset;
  private final int size;
  private boolean free = true;

  Window(WindowPool pool, ByteBuffer arena, int offset, int size) {
    this.pool = pool;
    this.arena = arena;
    this.offset = offset;
    this.size = size;
  }

  public int size() {
    return size;
  }

  /** Where the window starts in its arena. */
  public int offset() {
    return offset;
  }

  /** A new view of the whole window. */
  public ByteBuffer bytes() {
    return arena.slice(offset, size);
  }

  /** A new view of the room in front of the window. */
  public ByteBuffer headroom() {
    return arena.slice(offset - HEADROOM, HEADROOM);
  }

  /** Returns the window to its pool, whose waiters may run before this returns. */
  public void release() {
    if (free) {
      throw new IllegalStateException("A window was released twice.");
    }
    free = true;
    pool.takeBack(this);
  }

  void markTaken() {
    free = false;
  }
}
