package io.millrace.spark.source;

import io.millrace.config.Settings;
import io.millrace.spark.executor.Network;
import io.millrace.spark.report.Route;
import io.millrace.wire.Cause;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ExecutionException;
import org.apache.spark.SparkEnv;
import org.apache.spark.storage.BlockManager;
import org.apache.spark.storage.BlockManagerId;

/**
 * All of a reader's blocks: its executor's own first, in map order as in Spark, then its host's,
 * then its peers'. What no carrier brings comes last, through Spark's fetcher.
 *
 * <p>{@link #close} frees the buffers of the Netty carrier, so the decoder holds this object's lock
 * while it reads a slice.
 */
public final class Sources implements BlockSource {
  private final ReadTask task;
  private final FetcherSource fetcher;
  private final BlockManager blockManager = SparkEnv.get().blockManager();
  private final Deque<BlockSource> queue = new ArrayDeque<>();
  private boolean closed;

  /** The caller sees to {@link #close}. */
  public Sources(ReadTask task) {
    this.task = task;
    this.fetcher = new FetcherSource(task);
  }

  /** Starts fetching. */
  public synchronized void open(List<ExecutorBlocks> byExecutor) {
    // A reader on a thread of its own may get here after its task has ended and closed this.
    task.checkAlive();
    List<ExecutorBlocks> remote =
        byExecutor.stream().filter(each -> !isOnThisHost(each.holder())).toList();
    if (!remote.isEmpty()) {
      openRemote(remote);
    }
    byExecutor.stream()
        .filter(each -> isOnThisHost(each.holder()))
        .sorted(Comparator.comparing(each -> isOwn(each.holder()))) // The last ends up first.
        .forEach(each -> queue.addFirst(onDisk(each)));
  }

  @Override
  public synchronized boolean next(SliceCursor slice) {
    task.checkAlive();
    while (!queue.isEmpty()) {
      if (queue.getFirst().next(slice)) {
        return true;
      }
      queue.removeFirst().close();
    }
    return fetcher.next(slice);
  }

  /** Has a block that was read to its end come again, at once if it can. */
  public synchronized void readAgain(Block block) {
    open(List.of(new ExecutorBlocks(List.of(block))));
  }

  /** Returns the windows. It may be called again, and from any thread. */
  @Override
  public void close() {
    task.end(); // Ends a wait in next(), which holds the lock.
    synchronized (this) {
      queue.forEach(BlockSource::close);
      queue.clear();
      fetcher.close();
      if (!closed) {
        closed = true;
        task.executor().report(task.usage());
      }
    }
  }

  private boolean isOwn(BlockManagerId holder) {
    return holder.executorId().equals(blockManager.blockManagerId().executorId());
  }

  private boolean isOnThisHost(BlockManagerId holder) {
    return isOwn(holder)
        || (blockManager.hostLocalDirManager().isDefined()
            && holder.host().equals(blockManager.blockManagerId().host()));
  }

  private BlockSource onDisk(ExecutorBlocks held) {
    return isOwn(held.holder())
        ? new FileSource(task, task.executor().files().own(), held, Route.LOCAL)
        : new FileSource(task, HostLocalFiles.storeOf(held, task), held, Route.SAME_HOST);
  }

  private void openRemote(List<ExecutorBlocks> remote) {
    Network network = awaitNetwork();
    if (network instanceof Network.Carriers carriers) {
      queue.addFirst(new Peers(task, carriers, fetcher, remote));
    } else if (network instanceof Network.SparksFetcher only) {
      task.executor().requireFallback(only.reason());
      for (ExecutorBlocks held : remote) {
        if (only.isFallback()) {
          task.usage().addFallback(Cause.READER_WITHOUT_UCX, held.blocks().size(), only.reason());
        }
        fetcher.add(held.blocks());
      }
      fetcher.start();
    }
  }

  private Network awaitNetwork() {
    Duration limit = task.executor().settings().get(Settings.TIMEOUT);
    try {
      return task.await(task.executor().network(), limit)
          .orElseGet(
              () ->
                  new Network.SparksFetcher(
                      "No carrier has started on this executor within %s."
                          .formatted(Settings.TIMEOUT.key()),
                      true));
    } catch (ExecutionException e) {
      throw new IllegalStateException(
          "The start of the carriers ends in a value, whatever happens.", e);
    }
  }
}
