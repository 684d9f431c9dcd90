package io.millrace.carrier;

import io.millrace.membership.Directory;
import io.millrace.membership.Listing;
import io.millrace.metrics.Counter;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Asks the directory about one peer: one question in flight, and a pause after each. */
final class HealthProbe {
  private final LoopContext context;
  private final Directory directory;
  private final String peer;
  private final Consumer<Listing> onVerdict;
  private boolean inFlight;
  private @Nullable Long answeredAt;

  HealthProbe(LoopContext context, Directory directory, String peer, Consumer<Listing> onVerdict) {
    this.context = context;
    this.directory = directory;
    this.peer = peer;
    this.onVerdict = onVerdict;
  }

  /** Asks, unless a question is in flight or the last answer is younger than {@code keepFor}. */
  void ask(long keepFor) {
    if (inFlight || (answeredAt != null && context.now() - answeredAt < keepFor)) {
      return;
    }
    CompletableFuture<Listing> question = directory.lookup(peer);
    inFlight = true;
    context.metrics().increment(Counter.PROBES);
    context.loop().whenDone(question, this::onAnswer);
  }

  private void onAnswer(@Nullable Listing listing) {
    inFlight = false;
    answeredAt = context.now();
    if (listing != null) {
      onVerdict.accept(listing);
    }
  }
}
