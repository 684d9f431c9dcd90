package io.millrace.wire;

import io.millrace.api.PublicApi;

/** Why a request or a connection failed. The code travels in failure replies, so it is fixed. */
@PublicApi
public enum Cause {
  BLOCK_MISSING(1, "The peer has no such block."),
  BLOCK_UNREADABLE(2, "The block's file is short, damaged or was replaced during the fetch."),
  REFUSED(3, "The handshake was refused: another application, or another secret."),
  PROTOCOL_ERROR(4, "A message was malformed, out of place or past a limit."),
  PEER_DEPARTED(5, "The peer is leaving, or has left."),
  PEER_WITHOUT_UCX(6, "The peer has none of the reader's carriers."),
  MISMATCH(7, "The peer's UCX version or settings differ from ours."),
  PEER_NOT_READY(8, "The peer did not become ready in time."),
  PEER_DEAD(9, "The peer's heartbeats have stopped."),
  TIMED_OUT(10, "The peer stayed silent past the deadline."),
  CONNECTION_LOST(11, "The connection broke, or could not be made."),
  CANCELLED(12, "The reader cancelled the fetch, or was stopping."),
  INTERNAL_ERROR(13, "Something unexpected was thrown, which the log shows."),
  READER_WITHOUT_UCX(14, "The task's own executor has neither UCX nor the Netty carrier.");

  private final int code;
  private final String meaning;

  Cause(int code, String meaning) {
    this.code = code;
    this.meaning = meaning;
  }

  /** What happened, as a sentence. */
  public String meaning() {
    return meaning;
  }

  int code() {
    return code;
  }

  static Cause ofCode(long code) {
    for (Cause cause : values()) {
      if (cause.code == code) {
        return cause;
      }
    }
    throw new IllegalArgumentException("unknown failure code " + code);
  }
}
