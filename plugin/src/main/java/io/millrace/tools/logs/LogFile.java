package io.millrace.tools.logs;

import java.io.FileInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.zip.ZipFile;

/**
 * A file, or an entry of a zip.
 *
 * @param path the file's, or the zip's
 */
record LogFile(Path path, Optional<String> entry, long bytes) {
  String name() {
    return entry
        .map(inside -> inside.substring(inside.lastIndexOf('/') + 1))
        .orElseGet(() -> String.valueOf(path.getFileName()));
  }

  InputStream open() throws IOException {
    if (entry.isEmpty()) {
      // The stream of a channel seeks, which fails on a pipe.
      return Files.isRegularFile(path)
          ? Files.newInputStream(path)
          : new FileInputStream(path.toFile());
    }
    ZipFile zip = new ZipFile(path.toFile());
    return new FilterInputStream(zip.getInputStream(zip.getEntry(entry.get()))) {
      @Override
      public void close() throws IOException {
        zip.close();
      }
    };
  }

  @Override
  public String toString() {
    return path + entry.map(inside -> "/" + inside).orElse("");
  }
}
