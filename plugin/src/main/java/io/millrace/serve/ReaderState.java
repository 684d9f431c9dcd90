package io.millrace.serve;

import io.millrace.connection.Session;

/** A server's session with one reader, for a state dump. */
public record ReaderState(String reader, Session.State state, int outstanding, int windows) {

  @Override
  public String toString() {
    return "from %s: %s; %d outstanding, %d windows".formatted(reader, state, outstanding, windows);
  }
}
