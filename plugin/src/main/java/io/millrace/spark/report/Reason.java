package io.millrace.spark.report;

import io.millrace.wire.Cause;

/** Why a task fell back to Netty: its executor had no UCX, or a fetch failed for some cause. */
public enum Reason {
  READER_WITHOUT_UCX("The task's own executor has no UCX."),
  PEER_WITHOUT_UCX("The peer has no UCX."),
  MISMATCH("The two have different UCX versions or settings."),
  REFUSED("The peer refused the handshake."),
  PEER_NOT_READY("The peer did not start UCX in time."),
  PEER_DEPARTED("The peer was leaving, or had left."),
  PEER_DEAD("The peer's heartbeats had stopped."),
  TIMED_OUT("The peer stayed silent past the deadline."),
  CONNECTION_LOST("The connection broke, or could not be made."),
  BLOCK_MISSING("The peer had no such block."),
  BLOCK_UNREADABLE("A block's file was short, damaged or replaced."),
  PROTOCOL_ERROR("A message was malformed."),
  CANCELLED("The task's own executor was stopping."),
  INTERNAL_ERROR("Something unexpected was thrown, which the executor's log shows.");

  private final String meaning;

  Reason(String meaning) {
    this.meaning = meaning;
  }

  public static Reason of(Cause cause) {
    return valueOf(cause.name());
  }

  public String meaning() {
    return meaning;
  }
}
