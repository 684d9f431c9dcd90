package io.millrace.fetch;

import io.millrace.carrier.Connection;
import io.millrace.carrier.Connections;
import io.millrace.metrics.Counter;
import io.millrace.metrics.Metrics;
import io.millrace.wire.Cause;
import io.millrace.wire.Message.Failure;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The carrier of one fetch: the first that both peers have, and the other once that one has failed.
 */
final class CarrierChoice {
  /** These lie with the block or the peer, so the other carrier would meet them too. */
  private static final Set<Cause> FINAL =
      EnumSet.of(
          Cause.BLOCK_MISSING,
          Cause.BLOCK_UNREADABLE,
          Cause.PEER_DEPARTED,
          Cause.PEER_NOT_READY,
          Cause.PEER_DEAD,
          Cause.CANCELLED);

  private final List<Connections> carriers;
  private final String peer;
  private final Metrics metrics;
  private int current;
  private volatile @Nullable Failure changedAfter;

  CarrierChoice(List<Connections> carriers, String peer, Metrics metrics) {
    this.carriers = carriers;
    this.peer = peer;
    this.metrics = metrics;
  }

  String peer() {
    return peer;
  }

  Connection connection() {
    return carriers.get(current).connectionTo(peer);
  }

  /** Whether the fetch goes on after this failure, on the other carrier. */
  boolean changesAfter(Failure why) {
    if (FINAL.contains(why.cause()) || current == carriers.size() - 1) {
      return false;
    }
    current++;
    // To lack a carrier is no failure of it.
    if (why.cause() != Cause.PEER_WITHOUT_UCX) {
      changedAfter = why;
      metrics.increment(Counter.CARRIER_CHANGES);
    }
    return true;
  }

  /** The failure that put a carrier out of this fetch. For any thread. */
  Optional<Failure> changedAfter() {
    return Optional.ofNullable(changedAfter);
  }
}
