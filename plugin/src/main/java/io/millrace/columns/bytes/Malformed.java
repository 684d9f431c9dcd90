package io.millrace.columns.bytes;

/** Bytes that no writer wrote. It never leaves the format's packages. */
public final class Malformed extends RuntimeException {
  private Malformed() {}

  public static void unless(boolean holds) {
    if (!holds) {
      throw new Malformed();
    }
  }
}
