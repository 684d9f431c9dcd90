package io.millrace.wire;

/** The limits on what may arrive from the wire. docs/protocol.md states them. */
public final class Limits {
  /** The body of a control message. A reader splits a larger request, however large. */
  public static final int CONTROL_BYTES = 64 * 1024;

  /** Blocks or slices in one request. That many slices fit in {@link #CONTROL_BYTES}. */
  public static final int BLOCKS = 1536;

  /**
   * From this size a slice leaves from its file, if its carrier can do that, and needs no packing.
   */
  public static final int FILE_SLICE_BYTES = 24 * 1024;

  /**
   * So a request to such a carrier may be for this many windows, if its other slices fit in one.
   */
  public static final int FILE_WINDOWS = 4;

  /** A UCX worker address. */
  public static final int ADDRESS_BYTES = 4096;

  /** A name or a reason, in UTF-16 units. A longer reason is cut before it is sent. */
  public static final int TEXT_CHARS = 1024;

  /** A nonce or an HMAC. */
  public static final int TOKEN_BYTES = 32;

  private Limits() {}
}
