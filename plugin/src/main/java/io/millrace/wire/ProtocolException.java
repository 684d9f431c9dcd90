package io.millrace.wire;

/** A message that is malformed, out of place or past a limit. */
public final class ProtocolException extends Exception {
  public ProtocolException(String message) {
    super(message);
  }
}
