package io.millrace.wire;

import io.millrace.api.PublicApi;

/** Why a request or a connection failed. The code travels in failure replies, so it is fixed. */
@PublicApi
public enum Cause {
  /** The peer has no such block. */
  BLOCK_MISSING(1),
  /** The block's file is short, damaged or was replaced during the fetch. */
  BLOCK_UNREADABLE(2),
  /** The handshake was refused: another application, or another secret. */
  REFUSED(3),
  /** A message was malformed, out of place or past a limit. */
  PROTOCOL_ERROR(4),
  /** The peer is leaving, or has left. */
  PEER_DEPARTED(5),
  /** The peer has no usable UCX. */
  PEER_WITHOUT_UCX(6),
  /** The peer's UCX version or settings differ from ours. */
  MISMATCH(7),
  /** The peer did not become ready in time. */
  PEER_NOT_READY(8),
  /** The peer's heartbeats have stopped. */
  PEER_DEAD(9),
  /** The peer stayed silent past the deadline. */
  TIMED_OUT(10),
  /** The connection broke, or could not be made. */
  CONNECTION_LOST(11),
  /** The caller cancelled the fetch, or closed the transport. */
  CANCELLED(12),
  /** An unexpected exception, which the log shows. */
  INTERNAL_ERROR(13);

  private final int code;

  Cause(int code) {
    this.code = code;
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
