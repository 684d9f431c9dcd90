package io.millrace.carrier;

import io.millrace.wire.Message;

/** The kinds of request that a connection limits apart, so that bulk data never delays the rest. */
public enum LaneType {
  /** Requests whose reply is a control message. */
  METADATA(2),
  /** Requests whose reply fills a window. */
  TRANSFER(8);

  private final int width;

  LaneType(int width) {
    this.width = width;
  }

  /** How far a reader may run ahead of its oldest unanswered request. */
  public int width() {
    return width;
  }

  public static LaneType of(Message.Request request) {
    return request.withWindow() ? TRANSFER : METADATA;
  }

  int code() {
    return this == METADATA ? 0 : 1;
  }
}
