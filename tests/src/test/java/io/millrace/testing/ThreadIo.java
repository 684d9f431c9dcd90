package io.millrace.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** What Linux has counted for the calling thread. */
public final class ThreadIo {
  private ThreadIo() {}

  /** Each call adds about a hundred bytes of its own. */
  public static long bytesRead() throws IOException {
    String first = Files.readAllLines(Path.of("/proc/thread-self/io")).get(0);
    return Long.parseLong(first.replace("rchar: ", ""));
  }
}
