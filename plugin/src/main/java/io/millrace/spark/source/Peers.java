package io.millrace.spark.source;

import io.millrace.config.Settings;
import io.millrace.fetch.Pace;
import io.millrace.spark.executor.Network;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** A reader's peers, one after another, while the next few already send their first windows. */
final class Peers implements BlockSource {
  /** Enough to hide a round trip and a slow disk. Each holds a window until its turn. */
  private static final int MOST_OPEN = 8;

  private record Open(PeerSource source, long bytesAhead, long estimate) {}

  private final ReadTask task;
  private final Network.Carriers network;
  private final FetcherSource fetcher;
  private final Deque<ExecutorBlocks> waiting;
  private final Deque<Open> open = new ArrayDeque<>();
  private long bytesAhead;
  private long had;

  Peers(
      ReadTask task,
      Network.Carriers network,
      FetcherSource fetcher,
      List<ExecutorBlocks> byExecutor) {
    this.task = task;
    this.network = network;
    this.fetcher = fetcher;
    // Or all tasks of a stage would crowd the same peer at the same time.
    List<ExecutorBlocks> shuffled = new ArrayList<>(byExecutor);
    Collections.shuffle(shuffled, ThreadLocalRandom.current());
    this.waiting = new ArrayDeque<>(shuffled);
    openMore();
  }

  @Override
  public boolean next(SliceCursor slice) {
    while (!open.isEmpty()) {
      if (open.getFirst().source().next(slice)) {
        return true;
      }
      Open done = open.removeFirst();
      done.source().close();
      bytesAhead -= done.bytesAhead();
      had += done.estimate();
      openMore();
    }
    return false;
  }

  private void openMore() {
    long window = task.executor().settings().get(Settings.WINDOW_SIZE);
    int mostOpen = Math.min(MOST_OPEN, task.options().maxRequestsInFlight());
    long mostAhead = Math.min(task.options().maxBytesInFlight(), task.bytesAhead(had));
    while (!waiting.isEmpty()) {
      long estimate = waiting.getFirst().estimate();
      long bytes = Math.min(estimate, window);
      boolean later = !open.isEmpty();
      if (later && (open.size() >= mostOpen || bytesAhead + bytes > mostAhead)) {
        return;
      }
      Pace pace = later ? Pace.PREFETCH : bytes > task.bytesAhead(had) ? Pace.FRUGAL : Pace.FULL;
      PeerSource source = new PeerSource(task, network, fetcher, waiting.removeFirst(), pace);
      open.addLast(new Open(source, bytes, estimate));
      bytesAhead += bytes;
    }
  }

  @Override
  public void close() {
    open.forEach(each -> each.source().close());
    open.clear();
  }
}
