package io.millrace.connection;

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

  /** The longest pause of all. */
  static long longest(long timeout) {
    return 10 * timeout;
  }

  boolean isOver(long now, long timeout) {
    return now - at >= pause(timeout);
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
