package io.millrace.serve;

import com.github.benmanes.caffeine.cache.Caffeine;
import io.millrace.api.PublicApi;
import io.millrace.carrier.Part;
import io.millrace.config.Settings;
import io.millrace.loop.Clock;
import io.millrace.wire.BlockId;
import io.millrace.wire.Extent;
import io.millrace.wire.SliceRequest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.function.Predicate;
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

  /** Flat, since a key within a key costs each look-up one more cache miss. */
  private record PageKey(int shuffleId, long mapId, int number) {
    PageKey(MapKey map, int number) {
      this(map.shuffleId(), map.mapId(), number);
    }

    MapKey map() {
      return new MapKey(shuffleId, mapId);
    }
  }

  /** Where a block lies in a data file. */
  private record Span(MapOutput output, long start, long end) {
    Extent extent() {
      return new Extent(end - start, output.version());
    }

    long startOf(SliceRequest slice) throws IOException {
      slice.requireWithin(extent());
      return start + slice.offset();
    }
  }

  private final Locator locator;
  private final Clock clock;
  private final DataFiles files;
  private final FileCache<PageKey, IndexPage> pages;

  public ShuffleFiles(Locator locator, Settings settings) {
    this(locator, settings, Clock.SYSTEM);
  }

  ShuffleFiles(Locator locator, Settings settings, Clock clock) {
    this.locator = locator;
    this.clock = clock;
    files = new DataFiles(settings.get(Settings.MAX_OPEN_FILES));
    // Evictions run on the calling thread, so that the bound holds at all times.
    pages =
        new FileCache<>(
            Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumWeight(settings.get(Settings.INDEX_CACHE_SIZE))
                .weigher((PageKey key, IndexPage page) -> page.weight())
                .build());
  }

  @Override
  public Extent describe(BlockId block) throws IOException {
    return locate(block).extent();
  }

  @Override
  public void read(SliceRequest slice, ByteBuffer target) throws IOException {
    Span span = locateAgain(slice.block());
    long end = span.startOf(slice) + slice.length();
    files.use(
        MapKey.of(slice.block()),
        span.output(),
        file -> {
          file.readUpTo(end, target);
          return target;
        });
  }

  /**
   * The slice, in its version of the file. As in Spark, that is opened anew: Linux reads ahead for
   * each open file, and the sends of many readers would disturb each other's.
   */
  Part.InFile open(SliceRequest slice) throws IOException {
    Span span = locateAgain(slice.block());
    long start = span.startOf(slice);
    return new Part.InFile(span.output().openDataChannel(), start, slice.length());
  }

  @Override
  public @Nullable Resident resident(BlockId block) {
    Span span = locateAtOnce(block);
    if (span == null) {
      return null;
    }
    OpenFile file = files.peek(MapKey.of(block), span.output());
    ByteBuffer bytes = file == null ? null : file.inMemory(span.start(), span.end() - span.start());
    return bytes == null ? null : new Resident(span.output().version(), bytes);
  }

  /** Closes a shuffle's files. Call it after deleting them, and their disk space comes back. */
  public void forgetShuffle(int shuffleId) {
    forget(map -> map.shuffleId() == shuffleId);
  }

  /** Makes a replaced map output take effect now, where it would within a second. */
  public void forgetMap(int shuffleId, long mapId) {
    forget(new MapKey(shuffleId, mapId)::equals);
  }

  @Override
  public void close() {
    forget(map -> true);
  }

  private void forget(Predicate<MapKey> maps) {
    pages.forget(key -> maps.test(key.map()));
    files.closeAll(maps);
  }

  /** The block has been described, so the cache has counted this use already. */
  private Span locateAgain(BlockId block) throws IOException {
    Span span = locateAtOnce(block);
    return span != null ? span : locate(block);
  }

  private @Nullable Span locateAtOnce(BlockId block) {
    int number = IndexPage.firstOf(block);
    IndexPage page = pages.peek(new PageKey(MapKey.of(block), number));
    if (page == null
        || IndexPage.lastOf(block) != number
        || !page.output().isTrusted(clock.nanoTime())
        || block.endReduce() > page.output().partitions()) {
      return null;
    }
    long start = page.offset(block.startReduce());
    long end = page.offset(block.endReduce());
    return page.output().hasBytes(start, end) ? new Span(page.output(), start, end) : null;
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
    IndexPage cached = pages.get(key);
    if (cached != null) {
      if (cached.output().isCurrent(now)) {
        return cached;
      }
      pages.remove(key, cached);
      files.close(map);
    }
    return pages.load(
        key,
        () ->
            new IndexPage(new MapOutput(locator, map.shuffleId(), map.mapId(), now), key.number()));
  }
}
