package io.millrace.serve;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.RemovalCause;
import io.millrace.api.PublicApi;
import io.millrace.config.Settings;
import io.millrace.loop.Clock;
import io.millrace.wire.BlockId;
import io.millrace.wire.Extent;
import io.millrace.wire.SliceRequest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves map outputs that lie on disk in Spark's format, with bounded caches. */
@PublicApi
public final class ShuffleFiles implements BlockStore, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ShuffleFiles.class);

  /** Says where a map output lies. Nothing else from the wire has a say in a path. */
  public interface Locator {
    Path indexFile(int shuffleId, long mapId);

    Path dataFile(int shuffleId, long mapId);

    /** Files with Spark's names, all in one directory. */
    static Locator in(Path directory) {
      return new Locator() {
        @Override
        public Path indexFile(int shuffleId, long mapId) {
          return directory.resolve(BlockId.of(shuffleId, mapId, 0) + ".index");
        }

        @Override
        public Path dataFile(int shuffleId, long mapId) {
          return directory.resolve(BlockId.of(shuffleId, mapId, 0) + ".data");
        }
      };
    }
  }

  private record MapKey(int shuffleId, long mapId) {}

  private final Locator locator;
  private final Clock clock;
  private final long largestCachedIndex;
  private final Cache<MapOutput, OpenFile> files;
  private final Cache<MapKey, MapOutput> outputs;

  public ShuffleFiles(Locator locator, Settings settings) {
    this(locator, settings, Clock.SYSTEM);
  }

  ShuffleFiles(Locator locator, Settings settings, Clock clock) {
    this.locator = locator;
    this.clock = clock;
    // A larger one would soon be evicted, and then read whole again for each block.
    largestCachedIndex = settings.get(Settings.INDEX_CACHE_SIZE) / 16;
    // Evictions run on the calling thread, so that the bounds hold at all times.
    files =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumSize(settings.get(Settings.MAX_OPEN_FILES))
            .removalListener(ShuffleFiles::closeFile)
            .build();
    outputs =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(settings.get(Settings.INDEX_CACHE_SIZE))
            .weigher((MapKey key, MapOutput output) -> output.weight())
            .removalListener(this::closeOutput)
            .build();
  }

  @Override
  public Extent describe(BlockId block) throws IOException {
    return output(block).extent(block);
  }

  @Override
  public void read(SliceRequest slice, ByteBuffer target) throws IOException {
    MapOutput output = output(slice.block());
    slice.requireWithin(output.extent(slice.block()));
    long end = output.start(slice.block()) + slice.offset() + slice.length();
    OpenFile shared = load(files, output, output::open);
    try {
      shared.readUpTo(end, target);
    } catch (ClosedChannelException e) {
      // An eviction closed it, or an interrupt of some other thread that was reading it.
      files.asMap().remove(output, shared);
      try (OpenFile own = output.open()) {
        own.readUpTo(end, target);
      }
    }
  }

  @Override
  public @Nullable Resident resident(BlockId block) {
    // Quietly, because a cache's upkeep may close files.
    MapOutput output =
        outputs.policy().getIfPresentQuietly(new MapKey(block.shuffleId(), block.mapId()));
    OpenFile file = output == null ? null : files.policy().getIfPresentQuietly(output);
    return output == null || file == null || !output.isTrusted(clock.nanoTime())
        ? null
        : output.resident(block, file);
  }

  /** Closes a shuffle's files. Call it after deleting them, and their disk space comes back. */
  public void forgetShuffle(int shuffleId) {
    outputs.asMap().keySet().removeIf(key -> key.shuffleId() == shuffleId);
    files.asMap().keySet().removeIf(output -> output.shuffleId() == shuffleId);
  }

  /** Makes a replaced map output take effect now, where it would within a second. */
  public void forgetMap(int shuffleId, long mapId) {
    outputs.invalidate(new MapKey(shuffleId, mapId));
  }

  @Override
  public void close() {
    outputs.invalidateAll();
    files.invalidateAll();
  }

  private MapOutput output(BlockId block) throws IOException {
    MapKey key = new MapKey(block.shuffleId(), block.mapId());
    long now = clock.nanoTime();
    MapOutput cached = outputs.getIfPresent(key);
    if (cached != null) {
      if (cached.isCurrent(now)) {
        return cached;
      }
      outputs.asMap().remove(key, cached);
    }
    return load(
        outputs,
        key,
        () -> new MapOutput(locator, key.shuffleId(), key.mapId(), largestCachedIndex, now));
  }

  private interface Loader<V> {
    V load() throws IOException;
  }

  private static <K, V> V load(Cache<K, V> cache, K key, Loader<V> loader) throws IOException {
    V cached = cache.getIfPresent(key);
    if (cached != null) {
      return cached;
    }
    try {
      return cache.get(
          key,
          unused -> {
            try {
              return loader.load();
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          });
    } catch (UncheckedIOException e) {
      throw requireNonNull(e.getCause());
    }
  }

  private void closeOutput(@Nullable MapKey key, @Nullable MapOutput output, RemovalCause why) {
    files.invalidate(requireNonNull(output));
  }

  private static void closeFile(
      @Nullable MapOutput output, @Nullable OpenFile file, RemovalCause why) {
    try {
      requireNonNull(file).close();
    } catch (IOException e) {
      LOG.debug("Could not close a shuffle file.", e);
    }
  }
}
