package io.millrace.carrier;

import io.millrace.wire.Cause;
import io.millrace.wire.Message.Failure;
import java.util.concurrent.TimeUnit;

/**
 * A peer's run of failures, and when to try it again.
 *
 * @param failures how many came in a row
 * @param at when the last one came
 */
record BackOff(Failure last, int failures, long at) {
  private static final long FIRST = TimeUnit.MILLISECONDS.toNanos(50);
  private static final long LONGEST_AFTER_QUICK_FAILURE = TimeUnit.SECONDS.toNanos(5);

  private static final long PATIENCE = TimeUnit.SECONDS.toNanos(1);

  /** After this many timeouts in a row, nobody waits for the next attempt. */
  static final int HOPELESS = 3;

  /** The longest pause of all. */
  static long longest(long timeout) {
    return 10 * timeout;
  }

  boolean isOver(long now, long timeout) {
    return now - at >= pause(timeout);
  }

  /** How long fetches wait for the next attempt. It then goes on without them. */
  long patience() {
    return last.cause() == Cause.TIMED_OUT && failures >= HOPELESS ? 0 : PATIENCE;
  }

  /** Whether the last failure says that the peer may have died or restarted unannounced. */
  boolean doubtsListing() {
    return switch (last.cause()) {
      case CONNECTION_LOST, PEER_DEAD, TIMED_OUT -> true;
      default -> false;
    };
  }

  /** To forget a peer that timed out would cost some task a whole timeout again. */
  boolean isStale(long now, long timeout) {
    return now - at > longest(timeout) * (last.cause() == Cause.TIMED_OUT ? 100 : 2);
  }

  private long pause(long timeout) {
    long growth = 1L << Math.min(failures - 1, 16);
    return switch (last.cause()) {
      // Another try costs tasks a whole timeout.
      case TIMED_OUT, PEER_NOT_READY -> Math.min(timeout / 8 * growth, longest(timeout));
      // Another try is cheap, and may well work.
      case CONNECTION_LOST, PEER_DEAD -> Math.min(FIRST * growth, LONGEST_AFTER_QUICK_FAILURE);
      // These last as long as the peer does, and each try is a question to the directory.
      case MISMATCH, PEER_WITHOUT_UCX -> longest(timeout);
      default -> Math.min(FIRST * growth, longest(timeout));
    };
  }
}
