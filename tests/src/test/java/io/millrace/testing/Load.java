package io.millrace.testing;

import io.millrace.fetch.Chunk;
import io.millrace.fetch.Fetch;
import io.millrace.fetch.Outcome;
import io.millrace.transport.Transport;
import io.millrace.wire.BlockId;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/** Keeps several fetches from one peer under way, checking every byte, until one of them fails. */
final class Load {
  private static final int THREADS = 3;

  private final AtomicLong chunks = new AtomicLong();
  private final CompletableFuture<Outcome> first = new CompletableFuture<>();
  private final List<CompletableFuture<Void>> threads = new ArrayList<>();

  /** Returns once bytes flow. */
  Load(Transport reader, String peer, List<BlockId> blocks) {
    for (int i = 0; i < THREADS; i++) {
      threads.add(
          CompletableFuture.runAsync(
              () -> repeat(reader, peer, blocks), task -> new Thread(task).start()));
    }
    Await.until("bytes flow", () -> chunks.get() >= 4 * THREADS || first.isDone());
  }

  boolean isRunning() {
    return !first.isDone();
  }

  /** Starts no further fetch. */
  Load stop() {
    first.complete(new Outcome.Done());
    return this;
  }

  /** Waits for every fetch to end, and returns the first failure, or Done if it was stopped. */
  Outcome end() {
    threads.forEach(CompletableFuture::join);
    return first.join();
  }

  private void repeat(Transport reader, String peer, List<BlockId> blocks) {
    try {
      while (isRunning()) {
        Verifier verifier = new Verifier(blocks);
        try (Fetch fetch = reader.fetch(peer, blocks)) {
          Outcome outcome = verifier.step(fetch);
          while (outcome instanceof Chunk) {
            chunks.incrementAndGet();
            outcome = verifier.step(fetch);
          }
          if (outcome instanceof Outcome.Failed) {
            first.complete(outcome);
          }
        }
      }
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    } finally {
      stop();
    }
  }
}
