package io.millrace.fetch;

import io.millrace.api.PublicApi;
import io.millrace.memory.Window;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One window's worth of a fetch: slices of consecutive blocks, packed. */
@PublicApi
public final class Chunk implements Outcome {

  /**
   * Part of a block. An empty block is one slice of length 0.
   *
   * @param block the block's position in the request
   * @param offset where in the block the slice starts
   */
  public record Slice(int block, long offset, int length, long blockLength) {}

  private final WindowPlanner.Span span;
  private final ByteBuffer bytes;
  private final @Nullable Window window;

  /** {@code window} is the one that holds the bytes, unless they are on the heap. */
  Chunk(WindowPlanner.Span span, ByteBuffer bytes, @Nullable Window window) {
    this.span = span;
    this.bytes = bytes;
    this.window = window;
  }

  /** A new view of the slices' bytes. It is valid until the fetch is next polled, or closed. */
  public ByteBuffer bytes() {
    return bytes.slice();
  }

  public int sliceCount() {
    return span.sliceCount();
  }

  public Slice slice(int index) {
    return span.slice(Objects.checkIndex(index, sliceCount()));
  }

  void release() {
    if (window != null) {
      window.release();
    }
  }
}
