package io.millrace.serve;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.RemovalCause;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The data files that are kept open, for all threads. */
final class DataFiles {
  /** A file is opened apart for sending, since an interrupt of a task that reads it closes it. */
  enum Purpose {
    READING,
    SENDING
  }

  interface Use<T> {
    /** After a {@link ClosedChannelException} it runs once more, on a file of its own. */
    T apply(OpenFile file) throws IOException;
  }

  /** Flat, as the key of an index page is. */
  private record Key(int shuffleId, long mapId, Purpose purpose) {
    Key(MapKey map, Purpose purpose) {
      this(map.shuffleId(), map.mapId(), purpose);
    }

    MapKey map() {
      return new MapKey(shuffleId, mapId);
    }
  }

  private final FileCache<Key, OpenFile> files;

  DataFiles(long mostOpen) {
    // Evictions run on the calling thread, so that the bound holds at all times.
    files =
        new FileCache<>(
            Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumSize(mostOpen)
                .removalListener(
                    (@Nullable Key key, @Nullable OpenFile file, RemovalCause why) ->
                        requireNonNull(file).close())
                .build());
  }

  /** Uses that version of the data file: the shared one if it can, or else one of its own. */
  <T> T use(MapKey map, Purpose purpose, MapOutput output, Use<T> use) throws IOException {
    Key key = new Key(map, purpose);
    OpenFile shared = files.load(key, output::openData);
    try {
      if (output.isData(shared)) {
        return use.apply(shared);
      }
    } catch (ClosedChannelException e) {
      // An eviction closed it, or an interrupt of some other thread that was reading it.
    }
    files.remove(key, shared);
    try (OpenFile own = output.openData()) {
      return use.apply(own);
    }
  }

  /** That version, if it is among the open files. It never waits. */
  @Nullable OpenFile peek(MapKey map, Purpose purpose, MapOutput output) {
    OpenFile file = files.peek(new Key(map, purpose));
    return file != null && output.isData(file) ? file : null;
  }

  void close(MapKey map) {
    for (Purpose purpose : Purpose.values()) {
      files.remove(new Key(map, purpose));
    }
  }

  void closeAll(Predicate<MapKey> maps) {
    files.forget(key -> maps.test(key.map()));
  }
}
