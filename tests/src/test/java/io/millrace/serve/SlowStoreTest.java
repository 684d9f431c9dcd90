package io.millrace.serve;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fetch.Outcome;
import io.millrace.membership.Directory;
import io.millrace.membership.StaticDirectory;
import io.millrace.testing.Loopback;
import io.millrace.testing.PatternBlocks;
import io.millrace.testing.Verifier;
import io.millrace.transport.Transport;
import io.millrace.wire.BlockId;
import io.millrace.wire.Cause;
import io.millrace.wire.Extent;
import io.millrace.wire.SliceRequest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A fetch of one request, from a store that takes as long for a block as a disk would. */
@Tag(Loopback.UCX)
class SlowStoreTest implements BlockStore {
  private final BlockStore pattern = new PatternBlocks();
  private final List<BlockId> blocks = new ArrayList<>(PatternBlocks.blocks(500, 1000));
  private final Set<Thread> describers = ConcurrentHashMap.newKeySet();
  private final Set<Thread> readers = ConcurrentHashMap.newKeySet();

  @Test
  void theReadingThreadsShareIt() throws Exception {
    assertThat(fetch()).isInstanceOf(Outcome.Done.class);

    assertThat(describers).hasSizeGreaterThan(1);
    assertThat(readers).hasSizeGreaterThan(1);
  }

  @Test
  void theFirstOfSeveralMissingBlocksIsBlamed() throws Exception {
    // The last of one thread's batch, which the first of the next thread's overtakes.
    int first = 10 * Crew.BATCH - 1;
    blocks.set(first, PatternBlocks.missing());
    blocks.set(first + 1, PatternBlocks.missing());

    Outcome.Failed failed = Verifier.failure(fetch());

    assertThat(failed.cause()).isEqualTo(Cause.BLOCK_MISSING);
    assertThat(failed.block()).isEqualTo(first);
  }

  @Override
  public Extent describe(BlockId block) throws IOException {
    seek(describers);
    return pattern.describe(block);
  }

  @Override
  public void read(SliceRequest slice, ByteBuffer target) throws IOException {
    seek(readers);
    pattern.read(slice, target);
  }

  private static void seek(Set<Thread> threads) {
    threads.add(Thread.currentThread());
    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
  }

  private Outcome fetch() throws Exception {
    Directory peers = StaticDirectory.of(List.of());
    try (Transport server = Loopback.peer("server", peers).serve(this).start();
        Transport reader = Loopback.peer("reader", peers).start()) {
      Outcome end = Verifier.fetch(reader, "server", blocks);
      Loopback.awaitFullPool(server);
      return end;
    }
  }
}
