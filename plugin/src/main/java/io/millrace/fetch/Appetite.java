package io.millrace.fetch;

/**
 * What a reader wants of a fetch, beside its blocks.
 *
 * @param estimate a guess at their bytes, which bears on the carrier
 * @param mostBuffered the most that may wait in Netty's buffers, which a cipher puts on the heap.
 *     One window is always allowed.
 */
public record Appetite(Pace pace, long estimate, long mostBuffered) {
  public Appetite(Pace pace, long estimate) {
    this(pace, estimate, Long.MAX_VALUE);
  }
}
