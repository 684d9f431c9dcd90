package io.millrace.log;

import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives loggers that write where the host program's do, whichever loader has Millrace. It is built
 * for Java 8.
 */
public final class Loggers {
  private Loggers() {}

  /**
   * Log4j keeps a configuration for the class loader of whoever asks for a logger, and under {@code
   * userClassPathFirst} ours has one that drops all but errors. So a class of the JDK asks, for
   * which Log4j takes the thread's loader, and that is meanwhile the one of SLF4J itself.
   */
  public static Logger of(Class<?> owner) {
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    thread.setContextClassLoader(LoggerFactory.class.getClassLoader());
    try {
      return Optional.of(owner).map(LoggerFactory::getLogger).get();
    } finally {
      thread.setContextClassLoader(before);
    }
  }
}
