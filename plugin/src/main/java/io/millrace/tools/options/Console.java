package io.millrace.tools.options;

import io.millrace.log.Text;
import java.io.IOException;
import java.nio.file.FileSystemException;

/** Progress and errors. They go to standard error, since standard output holds the results. */
public final class Console {
  private Console() {}

  public static void say(String message) {
    System.err.println(Text.oneLine(message));
  }

  /** Some messages end in a full stop, and some do not. */
  public static String sentence(String message) {
    return message.replaceFirst("(?<![.?])$", ".");
  }

  /** The message of a file system's exception may be no more than a path. */
  public static String describe(IOException failure) {
    String message = failure.getMessage();
    return message == null || failure instanceof FileSystemException ? failure.toString() : message;
  }
}
