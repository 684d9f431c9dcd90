package io.millrace.tools.options;

/** Arguments that are wrong in a way that shows only after they were parsed. */
public final class Mistake extends RuntimeException {
  public Mistake(String message) {
    super(message);
  }
}
