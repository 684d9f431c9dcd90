package io.millrace.memory;

import java.nio.ByteBuffer;

/**
 * The transport's one off-heap allocation. The garbage collector frees it, so a reader that still
 * holds a chunk after the transport closed reads memory that is valid.
 */
public final class Arena {
  /** Each of the four control pools gets this fraction of the memory. */
  private static final int CONTROL_SHARE = 64;

  private final ByteBuffer memory;
  private final Budget serving;
  private final Budget fetching;
  private int used;

  /** For UCX, which also receives into windows, and has some for control messages. */
  public Arena(ByteBuffer memory, int windowSize, int controlSize) {
    this.memory = memory;
    int bytes = memory.capacity();
    int controls = Math.max(2, bytes / CONTROL_SHARE / controlSize);
    int windows =
        (bytes - 4 * controls * (controlSize + Window.HEADROOM)) / (windowSize + Window.HEADROOM);
    // A served window comes back as soon as it is sent. A fetched one waits for its reader.
    int served = windows / 3;
    serving =
        new Budget(
            pool(served, windowSize), pool(controls, controlSize), pool(controls, controlSize));
    fetching =
        new Budget(
            pool(windows - served, windowSize),
            pool(controls, controlSize),
            pool(controls, controlSize));
  }

  /** For the Netty carrier alone, which needs windows only to pack its replies in. */
  public Arena(ByteBuffer memory, int windowSize) {
    this.memory = memory;
    WindowPool none = pool(0, windowSize);
    int windows = memory.capacity() / (windowSize + Window.HEADROOM);
    serving = new Budget(pool(windows, windowSize), none, none);
    fetching = new Budget(none, none, none);
  }

  /** All the memory, for the fabric to register. */
  public ByteBuffer memory() {
    return memory;
  }

  public Budget serving() {
    return serving;
  }

  public Budget fetching() {
    return fetching;
  }

  private WindowPool pool(int count, int size) {
    WindowPool pool = new WindowPool(memory, used, count, size);
    used += count * (size + Window.HEADROOM);
    return pool;
  }
}
