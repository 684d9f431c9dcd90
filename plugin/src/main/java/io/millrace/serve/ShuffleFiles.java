package io.millrace.serve;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.RemovalCause;
import io.millrace.api.PublicApi;
import io.millrace.config.Settings;
import io.millrace.loop.Clock;
import io.millrace.rpc.Part;
import io.millrace.wire.BlockId;
import io.millrace.wire.Extent;
import io.millrace.wire.SliceRequest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Serves map outputs that lie on disk in Spark's format, with bounded caches. */
@PublicApi
public final class ShuffleFiles implements BlockStore, AutoCloseable {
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

  private record MapKey(int shuffleId, long mapId) {
    static MapKey of(BlockId block) {
      return new MapKey(block.shuffleId(), block.mapId());
    }
  }

  private record PageKey(MapKey map, int number) {}

  /** A file is opened apart for sending, since an interrupt of a task that reads it closes it. */
  private record FileKey(MapKey map, boolean forSending) {}

  /** Where a block lies in a data file. */
  private record Span(MapOutput output, long start, long end) {
    Extent extent() {
      return new Extent(end - start, output.version());
    }

    /** Null if the file is closed, or of another version. */
    Part.@Nullable InFile lend(OpenFile file, SliceRequest slice) {
      return output.isData(file) ? file.lend(start + slice.offset(), slice.length()) : null;
    }
  }

  private final Locator locator;
  private final Clock clock;
  private final Cache<FileKey, OpenFile> files;
  private final Cache<PageKey, IndexPage> pages;
  private final AtomicLong forgettings = new AtomicLong();

  public ShuffleFiles(Locator locator, Settings settings) {
    this(locator, settings, Clock.SYSTEM);
  }

  ShuffleFiles(Locator locator, Settings settings, Clock clock) {
    this.locator = locator;
    this.clock = clock;
    // Evictions run on the calling thread, so that the bounds hold at all times.
    files =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumSize(settings.get(Settings.MAX_OPEN_FILES))
            .removalListener(
                (@Nullable FileKey key, @Nullable OpenFile file, RemovalCause why) ->
                    requireNonNull(file).close())
            .build();
    pages =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(settings.get(Settings.INDEX_CACHE_SIZE))
            .weigher((PageKey key, IndexPage page) -> page.weight())
            .build();
  }

  @Override
  public Extent describe(BlockId block) throws IOException {
    return locate(block).extent();
  }

  @Override
  public void read(SliceRequest slice, ByteBuffer target) throws IOException {
    Span span = locate(slice.block());
    slice.requireWithin(span.extent());
    long end = span.start() + slice.offset() + slice.length();
    FileKey key = new FileKey(MapKey.of(slice.block()), false);
    OpenFile shared = load(files, key, span.output()::openData);
    try {
      if (span.output().isData(shared)) {
        shared.readUpTo(end, target);
        return;
      }
    } catch (ClosedChannelException e) {
      // An eviction closed it, or an interrupt of some other thread that was reading it.
    }
    // It is closed, or of another version.
    files.asMap().remove(key, shared);
    try (OpenFile own = span.output().openData()) {
      own.readUpTo(end, target);
    }
  }

  /** The slice, in its version of the file. Only a thread that nobody interrupts may touch it. */
  Part.InFile lend(SliceRequest slice) throws IOException {
    Span span = locate(slice.block());
    slice.requireWithin(span.extent());
    FileKey key = new FileKey(MapKey.of(slice.block()), true);
    OpenFile shared = load(files, key, span.output()::openData);
    Part.InFile part = span.lend(shared, slice);
    if (part != null) {
      return part;
    }
    files.asMap().remove(key, shared);
    try (OpenFile own = span.output().openData()) {
      return requireNonNull(span.lend(own, slice));
    }
  }

  /** The same without a look at the disk; or null. */
  Part.@Nullable InFile lendAtOnce(SliceRequest slice) throws IOException {
    Span span = locateAtOnce(slice.block());
    OpenFile file = openAtOnce(slice.block(), true);
    if (span == null || file == null) {
      return null;
    }
    span.output().requireBytes(span.start(), span.end());
    slice.requireWithin(span.extent());
    return span.lend(file, slice);
  }

  @Override
  public @Nullable Resident resident(BlockId block) {
    Span span = locateAtOnce(block);
    OpenFile file = openAtOnce(block, false);
    if (span == null || file == null || !span.output().isData(file)) {
      return null;
    }
    ByteBuffer bytes = file.inMemory(span.start(), span.end() - span.start());
    return bytes == null ? null : new Resident(span.output().version(), bytes);
  }

  /** Closes a shuffle's files. Call it after deleting them, and their disk space comes back. */
  public void forgetShuffle(int shuffleId) {
    forgettings.incrementAndGet();
    pages.asMap().keySet().removeIf(key -> key.map().shuffleId() == shuffleId);
    files.asMap().keySet().removeIf(key -> key.map().shuffleId() == shuffleId);
  }

  /** Makes a replaced map output take effect now, where it would within a second. */
  public void forgetMap(int shuffleId, long mapId) {
    forgettings.incrementAndGet();
    MapKey map = new MapKey(shuffleId, mapId);
    pages.asMap().keySet().removeIf(key -> key.map().equals(map));
    closeFiles(map);
  }

  @Override
  public void close() {
    forgettings.incrementAndGet();
    pages.invalidateAll();
    files.invalidateAll();
  }

  private void closeFiles(MapKey map) {
    files.invalidateAll(List.of(new FileKey(map, false), new FileKey(map, true)));
  }

  // These two ask quietly, because a cache's upkeep may close files.
  private @Nullable OpenFile openAtOnce(BlockId block, boolean forSending) {
    return files.policy().getIfPresentQuietly(new FileKey(MapKey.of(block), forSending));
  }

  private @Nullable Span locateAtOnce(BlockId block) {
    int number = IndexPage.firstOf(block);
    IndexPage page = pages.policy().getIfPresentQuietly(new PageKey(MapKey.of(block), number));
    if (page == null
        || IndexPage.lastOf(block) != number
        || !page.output().isTrusted(clock.nanoTime())
        || block.endReduce() > page.output().partitions()) {
      return null;
    }
    long start = page.offset(block.startReduce());
    long end = page.offset(block.endReduce());
    return end < start ? null : new Span(page.output(), start, end);
  }

  private Span locate(BlockId block) throws IOException {
    MapKey map = MapKey.of(block);
    IndexPage first = page(new PageKey(map, IndexPage.firstOf(block)));
    MapOutput output = first.output();
    output.requireListed(block);
    IndexPage last = first;
    if (IndexPage.lastOf(block) != IndexPage.firstOf(block)) {
      last = page(new PageKey(map, IndexPage.lastOf(block)));
      if (!last.output().isSameAs(output)) {
        forgetMap(block.shuffleId(), block.mapId());
        throw new IOException("its files have changed");
      }
    }
    long start = first.offset(block.startReduce());
    long end = last.offset(block.endReduce());
    output.requireBytes(start, end);
    return new Span(output, start, end);
  }

  private IndexPage page(PageKey key) throws IOException {
    long now = clock.nanoTime();
    MapKey map = key.map();
    IndexPage cached = pages.getIfPresent(key);
    if (cached != null) {
      if (cached.output().isCurrent(now)) {
        return cached;
      }
      pages.asMap().remove(key, cached);
      closeFiles(map);
    }
    return load(
        pages,
        key,
        () ->
            new IndexPage(new MapOutput(locator, map.shuffleId(), map.mapId(), now), key.number()));
  }

  private interface Loader<V> {
    V load() throws IOException;
  }

  private <K, V> V load(Cache<K, V> cache, K key, Loader<V> loader) throws IOException {
    V cached = cache.getIfPresent(key);
    if (cached != null) {
      return cached;
    }
    long before = forgettings.get();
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
    } finally {
      // A removal does not see an entry that is still loading.
      if (forgettings.get() != before) {
        cache.invalidate(key);
      }
    }
  }
}
