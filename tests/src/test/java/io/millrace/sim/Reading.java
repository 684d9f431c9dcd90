package io.millrace.sim;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fetch.Chunk;
import io.millrace.fetch.Fetch;
import io.millrace.fetch.Outcome;
import io.millrace.testing.Verifier;
import io.millrace.wire.BlockId;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A simulated task that reads one fetch and checks every byte. */
public final class Reading {
  private static final Duration SLOWEST_POLL = Duration.ofMillis(200);

  private final SimProcess process;
  private final Fetch fetch;
  private final List<BlockId> blocks;
  private final Verifier verifier;
  private @Nullable Outcome end;
  private Duration perChunk = Duration.ZERO;
  private int chunksLeft = Integer.MAX_VALUE;
  private Runnable whenOver = () -> {};
  private boolean started;
  private boolean closed;

  public Reading(SimProcess process, Fetch fetch, List<BlockId> blocks) {
    this.process = process;
    this.fetch = fetch;
    this.blocks = blocks;
    this.verifier = new Verifier(blocks);
  }

  public Reading start() {
    if (!started) {
      started = true;
      process.execute(() -> poll(Duration.ofNanos(100_000)));
    }
    return this;
  }

  /** Holds each chunk this long, and checks it only then. */
  public Reading slowly(Duration perChunk) {
    this.perChunk = perChunk;
    return this;
  }

  /** Stops reading after some chunks, and keeps the last one, without closing the fetch. */
  public Reading abandonAfter(int chunks) {
    chunksLeft = chunks;
    return this;
  }

  public Reading whenOver(Runnable next) {
    whenOver = next;
    return this;
  }

  public void cancel() {
    fetch.cancel();
  }

  /** Closes the fetch, and checks that its outcome was the only one. */
  public void close() {
    closed = true;
    fetch.close();
    if (end != null) {
      assertThat(fetch.poll()).isEqualTo(end);
    }
  }

  public boolean isOver() {
    return end != null || chunksLeft == 0 || closed || process.isDead();
  }

  public boolean isDone() {
    return end instanceof Outcome.Done;
  }

  public Outcome end() {
    return requireNonNull(end, "the fetch has not ended");
  }

  /** The failure, if it ended in one. */
  public Optional<Outcome.Failed> failure() {
    return end instanceof Outcome.Failed failed ? Optional.of(failed) : Optional.empty();
  }

  public List<BlockId> blocks() {
    return blocks;
  }

  public long bytes() {
    return verifier.bytes();
  }

  @Override
  public String toString() {
    return "%d blocks, %d bytes read, ended in %s".formatted(blocks.size(), bytes(), end);
  }

  private void poll(Duration pause) {
    if (closed) {
      return;
    }
    Outcome outcome = fetch.poll();
    if (outcome instanceof Outcome.Pending) {
      process.schedule(
          pause, () -> poll(pause.compareTo(SLOWEST_POLL) < 0 ? pause.multipliedBy(2) : pause));
    } else {
      process.schedule(outcome instanceof Chunk ? perChunk : Duration.ZERO, () -> consume(outcome));
    }
  }

  private void consume(Outcome outcome) {
    if (closed) {
      return;
    }
    verifier.check(outcome);
    if (outcome instanceof Chunk) {
      chunksLeft--;
    } else {
      end = outcome;
    }
    if (isOver()) {
      whenOver.run();
    } else {
      poll(Duration.ofNanos(100_000));
    }
  }
}
