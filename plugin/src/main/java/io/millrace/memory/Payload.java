package io.millrace.memory;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;

/**
 * The bytes of a reply, in the buffers that they arrived in. Its owner releases it exactly once.
 */
public final class Payload {
  private final Deque<ByteBuffer> pieces = new ArrayDeque<>();
  private final Runnable release;
  private final int pinned;
  private int size;

  public Payload(List<ByteBuffer> pieces, Runnable release) {
    this(pieces, 0, release);
  }

  /** The start of a window, which is released with it. */
  public Payload(Window window, int length) {
    this(List.of(window.bytes().limit(length)), window.size(), window::release);
  }

  private Payload(List<ByteBuffer> pieces, int pinned, Runnable release) {
    this.pinned = pinned;
    this.release = release;
    for (ByteBuffer piece : pieces) {
      if (piece.hasRemaining()) {
        this.pieces.add(piece.slice());
        size += piece.remaining();
      }
    }
  }

  /** The bytes that were not taken. */
  public int size() {
    return size;
  }

  /** The memory that it keeps from others, which may be a whole window. */
  public int footprint() {
    return Math.max(size, pinned);
  }

  /** Those bytes, in order. None of the buffers is empty. */
  public List<ByteBuffer> pieces() {
    return List.copyOf(pieces);
  }

  /** Takes the first bytes away, as a copy on the heap. */
  public ByteBuffer take(int length) {
    Objects.checkFromIndexSize(0, length, size);
    ByteBuffer copy = ByteBuffer.allocate(length);
    while (copy.hasRemaining()) {
      ByteBuffer piece = pieces.remove();
      int count = Math.min(piece.remaining(), copy.remaining());
      copy.put(piece.slice(0, count));
      if (count < piece.remaining()) {
        pieces.addFirst(piece.position(count).slice());
      }
    }
    size -= length;
    return copy.flip();
  }

  /** Moves the bytes to the heap, and releases this payload. */
  public Payload toHeap() {
    try {
      return new Payload(List.of(take(size)), () -> {});
    } finally {
      release();
    }
  }

  public void release() {
    release.run();
  }
}
