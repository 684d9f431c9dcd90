package io.millrace.wire;

/** The limits on what may arrive from the wire. docs/protocol.md states them. */
public final class Limits {
  /** The body of a control message. A reader splits a larger request, however large. */
  public static final int CONTROL_BYTES = 64 * 1024;

  /** Blocks or slices in one request. That many slices fit in {@link #CONTROL_BYTES}. */
  public static final int BLOCKS = 1536;

  /** A UCX worker address. */
  public static final int ADDRESS_BYTES = 4096;

  /** A name or a reason, in UTF-16 units. A longer reason is cut before it is sent. */
  public static final int TEXT_CHARS = 1024;

  /** A nonce or an HMAC. */
  public static final int TOKEN_BYTES = 32;

  private Limits() {}
}
