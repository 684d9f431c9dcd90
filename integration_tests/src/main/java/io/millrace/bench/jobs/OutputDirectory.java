package io.millrace.bench.jobs;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;

/** A new directory beside the generated tables, for a job that writes. */
final class OutputDirectory {
  private final Configuration configuration = new Configuration();
  private final FileSystem files;
  private final Path path;

  OutputDirectory(String data) {
    Path given = new Path(data, "written-" + UUID.randomUUID());
    try {
      files = given.getFileSystem(configuration);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    path = files.makeQualified(given);
  }

  String path() {
    return path.toString();
  }

  void copyFrom(String[] sources) {
    Path[] paths = Arrays.stream(sources).map(Path::new).toArray(Path[]::new);
    try {
      files.mkdirs(path);
      FileUtil.copy(files, paths, files, path, false, false, configuration);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Supplier<String> deletedAfter(Supplier<String> answer) {
    return () -> {
      String found = answer.get();
      try {
        files.delete(path, /* recursive= */ true);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      return found;
    };
  }
}
