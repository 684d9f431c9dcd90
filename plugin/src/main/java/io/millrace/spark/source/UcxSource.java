package io.millrace.spark.source;

import static java.util.Objects.requireNonNull;

import io.millrace.fetch.Chunk;
import io.millrace.fetch.Fetch;
import io.millrace.fetch.Outcome;
import io.millrace.fetch.Pace;
import io.millrace.spark.compat.Unchecked;
import io.millrace.spark.executor.Network;
import io.millrace.spark.report.Route;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One peer's blocks, straight from the windows that they arrive in. Netty takes what is left. */
final class UcxSource implements BlockSource {
  private final ReadTask task;
  private final Network.Ucx network;
  private final SparkPath sparkPath;
  private final List<Block> blocks;
  private final Fetch fetch;

  private @Nullable Chunk chunk;
  private ByteBuffer bytes = ByteBuffer.allocate(0);
  private long waitedNanos;
  private int nextSlice;
  private int blocksBegun;
  private boolean insideBlock;
  private @Nullable ResumedBlock resumed;
  private boolean ended;

  /** Starts fetching. */
  UcxSource(ReadTask task, Network.Ucx network, SparkPath sparkPath, ExecutorBlocks held, Pace pace) {
    this.task = task;
    this.network = network;
    this.sparkPath = sparkPath;
    this.blocks = held.blocks();
    this.fetch = network.transport().fetch(held.holder().executorId(), held.ids(), pace);
  }

  @Override
  public boolean next(SliceCursor slice) {
    while (!ended && (chunk == null || nextSlice == chunk.sliceCount())) {
      receive(slice);
    }
    if (ended) {
      return resumed != null && resumed.next(slice);
    }
    Chunk.Slice part = requireNonNull(chunk).slice(nextSlice++);
    if (!insideBlock) {
      blocksBegun++;
      task.metrics().incRemoteBlocksFetched(1);
      task.metrics().incRemoteBytesRead(part.blockLength());
    }
    int start = bytes.limit();
    bytes.limit(start + part.length()).position(start);
    slice.set(blocks.get(part.block()), part.blockLength(), part.offset(), bytes);
    insideBlock = !slice.endsBlock();
    return true;
  }

  private void receive(SliceCursor last) {
    chunk = null;
    Outcome outcome = await();
    if (outcome instanceof Chunk arrived) {
      chunk = arrived;
      nextSlice = 0;
      bytes = arrived.bytes().slice();
      task.usage().add(Route.UCX, 0, bytes.remaining());
      bytes.limit(0);
      return;
    }
    ended = true;
    fetch.close();
    task.metrics().incRemoteReqsDuration(TimeUnit.NANOSECONDS.toMillis(waitedNanos));
    if (outcome instanceof Outcome.Failed failure) {
      turnToNetty(failure, last);
    } else {
      task.executor().warnings().worksAgain(blocks.get(0).holder());
    }
  }

  private Outcome await() {
    long start = System.nanoTime();
    try {
      Outcome outcome;
      do {
        task.checkAlive();
        outcome = fetch.await(ReadTask.KILL_CHECK);
      } while (outcome instanceof Outcome.Pending);
      return outcome;
    } catch (InterruptedException e) {
      throw Unchecked.raise(e);
    } finally {
      waitedNanos += System.nanoTime() - start;
      task.waitedSince(start);
    }
  }

  private void turnToNetty(Outcome.Failed failure, SliceCursor last) {
    int firstUnfinished = insideBlock ? blocksBegun - 1 : blocksBegun;
    if (firstUnfinished == blocks.size()) {
      return;
    }
    Block blamed = blocks.get(failure.block() >= 0 ? failure.block() : firstUnfinished);
    Fallback.allow(task, network.directory(), failure, blamed, blocks.size() - firstUnfinished);
    if (insideBlock) {
      resumed = new ResumedBlock(last, task);
    }
    sparkPath.add(blocks.subList(blocksBegun, blocks.size()));
  }

  @Override
  public void close() {
    task.usage().add(Route.UCX, blocksBegun, 0);
    fetch.close();
    if (resumed != null) {
      resumed.close();
    }
  }
}
