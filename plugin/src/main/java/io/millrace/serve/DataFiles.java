package io.millrace.serve;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.RemovalCause;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The data files that are kept open for reading, for all threads. */
final class DataFiles {
  interface Use<T> {
    /** After a {@link ClosedChannelException} it runs once more, on a file of its own. */
    T apply(OpenFile file) throws IOException;
  }

  private final FileCache<MapKey, OpenFile> files;

  DataFiles(long mostOpen) {
    // Evictions run on the calling thread, so that the bound holds at all times.
    files =
        new FileCache<>(
            Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumSize(mostOpen)
                .removalListener(
                    (@Nullable MapKey key, @Nullable OpenFile file, RemovalCause why) ->
                        requireNonNull(file).close())
                .build());
  }

  /** Uses that version of the data file: the shared one if it can, or else one of its own. */
  <T> T use(MapKey map, MapOutput output, Use<T> use) throws IOException {
    OpenFile shared = files.load(map, output::openData);
    try {
      if (output.isData(shared)) {
        return use.apply(shared);
      }
    } catch (ClosedChannelException e) {
      // An eviction closed it, or an interrupt of some other thread that was reading it.
    }
    files.remove(map, shared);
    try (OpenFile own = output.openData()) {
      return use.apply(own);
    }
  }

  /** That version, if it is among the open files. It never waits. */
  @Nullable OpenFile peek(MapKey map, MapOutput output) {
    OpenFile file = files.peek(map);
    return file != null && output.isData(file) ? file : null;
  }

  void close(MapKey map) {
    files.remove(map);
  }

  void closeAll(Predicate<MapKey> maps) {
    files.forget(maps);
  }
}
