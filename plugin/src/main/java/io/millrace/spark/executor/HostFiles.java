package io.millrace.spark.executor;

import io.millrace.config.Settings;
import io.millrace.serve.BlockStore;
import io.millrace.serve.ShuffleFiles;
import io.millrace.wire.BlockId;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.shuffle.IndexShuffleBlockResolver;
import scala.Option;

/** The shuffle files that an executor reads from disk: its own, and those of its host's others. */
public final class HostFiles implements AutoCloseable {
  private final ShuffleFiles own;
  private final ShuffleFiles neighbours;

  /** By shuffle and map, the local directories of the neighbour that holds the output. */
  private final Map<Integer, Map<Long, String[]>> places = new ConcurrentHashMap<>();

  HostFiles(IndexShuffleBlockResolver resolver, Settings settings) {
    own = new ShuffleFiles(new Locator(resolver, (shuffleId, mapId) -> Option.empty()), settings);
    neighbours = new ShuffleFiles(new Locator(resolver, this::placeOf), settings);
  }

  /** This executor's blocks. Peers are served from the same caches. */
  public BlockStore own() {
    return own;
  }

  /** The store for these blocks, which lie under another executor's local directories. */
  public BlockStore under(String[] directories, List<BlockId> blocks) {
    for (BlockId block : blocks) {
      String[] before =
          places
              .computeIfAbsent(block.shuffleId(), unused -> new ConcurrentHashMap<>())
              .put(block.mapId(), directories);
      if (before != null && !Arrays.equals(before, directories)) {
        neighbours.forgetMap(block.shuffleId(), block.mapId()); // It was migrated.
      }
    }
    return neighbours;
  }

  /** Closes the shuffle's files, so that their disk space comes back. */
  public void forgetShuffle(int shuffleId) {
    places.remove(shuffleId);
    own.forgetShuffle(shuffleId);
    neighbours.forgetShuffle(shuffleId);
  }

  @Override
  public void close() {
    own.close();
    neighbours.close();
  }

  /** A forgotten map is looked for in our own directories, and is missing there too. */
  private Option<String[]> placeOf(int shuffleId, long mapId) {
    return Option.apply(places.getOrDefault(shuffleId, Map.of()).get(mapId));
  }

  private interface Places {
    Option<String[]> of(int shuffleId, long mapId);
  }

  private record Locator(IndexShuffleBlockResolver resolver, Places places)
      implements ShuffleFiles.Locator {
    @Override
    public Path indexFile(int shuffleId, long mapId) {
      return resolver.getIndexFile(shuffleId, mapId, places.of(shuffleId, mapId)).toPath();
    }

    @Override
    public Path dataFile(int shuffleId, long mapId) {
      return resolver.getDataFile(shuffleId, mapId, places.of(shuffleId, mapId)).toPath();
    }
  }
}
