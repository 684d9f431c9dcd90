package io.millrace.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fetch.Chunk;
import io.millrace.fetch.Fetch;
import io.millrace.fetch.Outcome;
import io.millrace.transport.Transport;
import io.millrace.wire.BlockId;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;

/** Checks that a fetch of {@link PatternBlocks} delivers every byte once, in order. */
public final class Verifier {
  private static final Duration HANG = Duration.ofSeconds(90);

  private final List<BlockId> blocks;
  private int block;
  private long offset;
  private long bytes;

  public Verifier(List<BlockId> blocks) {
    this.blocks = blocks;
  }

  /** Fetches the blocks, checks them, and returns how the fetch ended. */
  public static Outcome fetch(Transport reader, String peer, List<BlockId> blocks)
      throws InterruptedException {
    try (Fetch fetch = reader.fetch(peer, blocks)) {
      return new Verifier(blocks).drain(fetch);
    }
  }

  /** Fetches the blocks, and fails unless all of them arrive. */
  public static void fetchAll(Transport reader, String peer, List<BlockId> blocks)
      throws InterruptedException {
    assertThat(fetch(reader, peer, blocks)).isEqualTo(new Outcome.Done());
  }

  public static Outcome.Failed failure(Outcome outcome) {
    assertThat(outcome).isInstanceOf(Outcome.Failed.class);
    return (Outcome.Failed) outcome;
  }

  public long bytes() {
    return bytes;
  }

  public Outcome drain(Fetch fetch) throws InterruptedException {
    Outcome outcome;
    do {
      outcome = step(fetch);
    } while (outcome instanceof Chunk);
    return outcome;
  }

  /** Waits for one outcome, and checks it. */
  public Outcome step(Fetch fetch) throws InterruptedException {
    Outcome outcome = fetch.await(HANG);
    assertThat(outcome).as("the fetch hangs").isNotInstanceOf(Outcome.Pending.class);
    check(outcome);
    return outcome;
  }

  public void check(Outcome outcome) {
    if (outcome instanceof Outcome.Done) {
      assertThat(block).as("blocks delivered before Done").isEqualTo(blocks.size());
    } else if (outcome instanceof Chunk chunk) {
      ByteBuffer packed = chunk.bytes();
      int at = 0;
      for (int i = 0; i < chunk.sliceCount(); i++) {
        Chunk.Slice slice = chunk.slice(i);
        check(slice, packed.slice(at, slice.length()));
        at += slice.length();
      }
      if (at != packed.remaining()) {
        throw new AssertionError("%d bytes in slices of %d".formatted(packed.remaining(), at));
      }
    }
  }

  private void check(Chunk.Slice slice, ByteBuffer actual) {
    BlockId expected = blocks.get(block);
    if (slice.block() != block
        || slice.offset() != offset
        || slice.blockLength() != expected.mapId()) {
      throw new AssertionError("%s, where block %d at %d was due".formatted(slice, block, offset));
    }
    if (!PatternBlocks.matches(expected, offset, actual)) {
      throw new AssertionError("Wrong bytes in " + slice);
    }
    bytes += slice.length();
    offset += slice.length();
    if (offset == slice.blockLength()) {
      block++;
      offset = 0;
    }
  }
}
