package io.millrace.membership;

import io.millrace.api.PublicApi;
import java.util.concurrent.CompletableFuture;

/** Where peers find each other. No method may block: loops call them. */
@PublicApi
public interface Directory {

  /**
   * Publishes a peer as {@link Phase#STARTING}, in place of any earlier incarnation of that name.
   * An incarnation that publishes again keeps its phase and number.
   *
   * @return the number that stands for this incarnation in message headers
   */
  CompletableFuture<Integer> publish(Descriptor descriptor);

  /** States a peer's phase. Repeated, it is the heartbeat. An earlier incarnation's is ignored. */
  void announce(String name, long incarnation, Phase phase);

  /** Looks a peer up. A future that fails or never completes is inconclusive, and is no verdict. */
  CompletableFuture<Listing> lookup(String name);

  /** All that changed after a version; 0 asks for everything. */
  CompletableFuture<Changes> changesSince(long version);
}
