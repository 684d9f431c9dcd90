package io.millrace.fetch;

import io.millrace.api.PublicApi;
import io.millrace.wire.Cause;

/** What a {@link Fetch} has for its reader. */
@PublicApi
public sealed interface Outcome permits Chunk, Outcome.Pending, Outcome.Done, Outcome.Failed {

  /** Nothing yet. */
  record Pending() implements Outcome {}

  /** Every byte of every block has been delivered. */
  record Done() implements Outcome {}

  /**
   * The fetch has ended early. What it delivered before is right.
   *
   * @param block the position in the request of the block at fault, or -1 if no one block is
   * @param message names the peer and the cause
   */
  record Failed(Cause cause, int block, String message) implements Outcome {}
}
