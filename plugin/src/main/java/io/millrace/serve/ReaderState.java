package io.millrace.serve;

/** A server's session with one reader, for a state dump. */
public record ReaderState(String reader, int outstanding, int windows) {

  @Override
  public String toString() {
    return "from %s: %d outstanding, %d windows".formatted(reader, outstanding, windows);
  }
}
