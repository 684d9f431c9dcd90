package io.millrace.tools.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Temporary directories that hold only files. */
public final class TempDirectories {
  private TempDirectories() {}

  public static void delete(Path directory) throws IOException {
    // Moved first: after a signal, the main thread may still be writing files.
    Path doomed = Files.move(directory, Path.of(directory + ".deleted"));
    try (Stream<Path> files = Files.list(doomed)) {
      for (Path file : files.toList()) {
        Files.delete(file);
      }
    }
    Files.delete(doomed);
  }
}
