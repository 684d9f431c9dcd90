package io.millrace.spark.source;

import static java.util.Objects.requireNonNull;

import io.millrace.spark.report.Route;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Blocks of other executors that no carrier brings, raw, through Spark's own fetcher. */
final class FetcherSource implements BlockSource {
  private final ReadTask task;
  private final RawFetcher fetcher;
  private final Map<org.apache.spark.storage.BlockId, Block> awaited = new HashMap<>();
  private @Nullable RawBlock current;

  FetcherSource(ReadTask task) {
    this.task = task;
    this.fetcher = new RawFetcher(task, task.metrics());
  }

  /** Adds blocks of one executor. */
  void add(List<Block> blocks) {
    blocks.forEach(block -> awaited.put(block.sparkId(), block));
    fetcher.add(blocks);
  }

  /** Starts fetching what was added, unless earlier blocks are still unread. */
  void start() {
    fetcher.start();
  }

  @Override
  public boolean next(SliceCursor slice) {
    if (current != null && current.next(slice)) {
      return true;
    }
    close();
    if (!fetcher.hasNext()) {
      return false;
    }
    RawFetcher.Fetched fetched = fetcher.next();
    current = new RawBlock(requireNonNull(awaited.remove(fetched.id())), fetched, task);
    task.usage().add(Route.SPARKS_FETCHER, 1, fetched.length());
    return current.next(slice);
  }

  @Override
  public void close() {
    if (current != null) {
      current.close();
      current = null;
    }
  }
}
