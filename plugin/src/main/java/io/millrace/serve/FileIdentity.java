package io.millrace.serve;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Tells one file from another that took its place. An absent file has size -1. */
record FileIdentity(@Nullable Object key, long size, long modified) {
  static FileIdentity of(Path file) throws IOException {
    try {
      BasicFileAttributes found = Files.readAttributes(file, BasicFileAttributes.class);
      return new FileIdentity(
          found.fileKey(), found.size(), found.lastModifiedTime().to(TimeUnit.NANOSECONDS));
    } catch (NoSuchFileException e) {
      return new FileIdentity(null, -1, 0);
    }
  }

  /** Call it after opening the file, and what is open is this file. */
  void requireOf(Path file) throws IOException {
    if (!equals(of(file))) {
      throw new IOException(file + " has changed");
    }
  }
}
