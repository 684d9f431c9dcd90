package io.millrace.spark.compat;

import org.apache.spark.unsafe.Platform;

/**
 * Spark is Scala, and expects checked exceptions from methods that do not declare them. It is built
 * for Java 8.
 */
public final class Unchecked {
  private Unchecked() {}

  /** Throws the exception as it is. The result only lets a caller write {@code throw}. */
  public static AssertionError raise(Throwable exception) {
    Platform.throwException(exception);
    return new AssertionError(exception);
  }
}
