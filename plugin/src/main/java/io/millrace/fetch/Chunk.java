package io.millrace.fetch;

import io.millrace.api.Internal;
import io.millrace.api.PublicApi;
import io.millrace.carrier.CarrierKind;
import io.millrace.memory.Payload;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Up to one window's worth of a fetch: slices of consecutive blocks, packed. */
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
  private final Payload payload;
  private final CarrierKind carrier;

  /** This chunk is the first of these buffers. Only the Netty carrier's windows have several. */
  private final List<ByteBuffer> pieces;

  private final int firstSlice;
  private final int sliceCount;

  /** The bytes of the first slice that lie in earlier buffers, and of the last in later ones. */
  private final int before;

  private final int after;

  /** The first chunk of a window. It owns the payload. */
  Chunk(WindowPlanner.Span span, Payload payload, CarrierKind carrier) {
    this(span, payload, carrier, payload.pieces(), 0, 0);
  }

  private Chunk(
      WindowPlanner.Span span,
      Payload payload,
      CarrierKind carrier,
      List<ByteBuffer> pieces,
      int firstSlice,
      int before) {
    this.span = span;
    this.payload = payload;
    this.carrier = carrier;
    this.pieces = pieces;
    this.firstSlice = firstSlice;
    this.before = before;
    int end = span.sliceCount();
    int missing = 0;
    if (pieces.size() > 1) {
      missing = before + pieces.get(0).remaining();
      for (end = firstSlice; missing > 0; end++) {
        missing -= span.slice(end).length();
      }
    }
    this.sliceCount = end - firstSlice;
    this.after = -missing;
  }

  /** A new view of the slices' bytes. It is valid until the fetch is next polled, or closed. */
  public ByteBuffer bytes() {
    return pieces.isEmpty() ? ByteBuffer.allocate(0) : pieces.get(0).slice();
  }

  public int sliceCount() {
    return sliceCount;
  }

  public Slice slice(int index) {
    Slice whole = span.slice(firstSlice + Objects.checkIndex(index, sliceCount));
    int head = index == 0 ? before : 0;
    int tail = index == sliceCount - 1 ? after : 0;
    return new Slice(
        whole.block(), whole.offset() + head, whole.length() - head - tail, whole.blockLength());
  }

  @Internal
  public CarrierKind carrier() {
    return carrier;
  }

  /** The window's next chunk, which takes over the payload; or null. */
  @Nullable Chunk next() {
    if (pieces.size() <= 1) {
      return null;
    }
    int first = firstSlice + sliceCount - (after > 0 ? 1 : 0);
    int had = after > 0 ? span.slice(first).length() - after : 0;
    return new Chunk(span, payload, carrier, pieces.subList(1, pieces.size()), first, had);
  }

  WindowPlanner.Span span() {
    return span;
  }

  int footprint() {
    return payload.footprint();
  }

  void release() {
    payload.release();
  }
}
