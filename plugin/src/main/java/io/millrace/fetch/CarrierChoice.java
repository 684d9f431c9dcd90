package io.millrace.fetch;

import static java.util.Objects.requireNonNull;

import io.millrace.connection.Carrier;
import io.millrace.connection.Connection;
import io.millrace.connection.ConnectionManager;
import io.millrace.metrics.Counter;
import io.millrace.metrics.Metrics;
import io.millrace.wire.Cause;
import io.millrace.wire.Message.Failure;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The rule that gives each request of one fetch its carrier. UCX comes first. Where it runs over
 * TCP, large blocks take the Netty carrier, which copies them less often. A carrier that fails
 * leaves the rest of the fetch to the other.
 */
final class CarrierChoice {
  /** These lie with the block or the peer, so the other carrier would meet them too. */
  private static final Set<Cause> FINAL =
      EnumSet.of(
          Cause.BLOCK_MISSING,
          Cause.BLOCK_UNREADABLE,
          Cause.PEER_DEPARTED,
          Cause.PEER_DEAD,
          Cause.CANCELLED);

  private final Map<Carrier, ConnectionManager> left;
  private final String peer;
  private final Metrics metrics;
  private volatile @Nullable Failure changedAfter;

  CarrierChoice(Map<Carrier, ConnectionManager> carriers, String peer, Metrics metrics) {
    this.left = new EnumMap<>(carriers);
    this.peer = peer;
    this.metrics = metrics;
  }

  String peer() {
    return peer;
  }

  /** The connection for a window that starts in a block of this length. */
  Connection forBlockOf(long length) {
    Connection first = left.values().iterator().next().connectionTo(peer);
    if (length >= Carrier.CHANGEOVER_BYTES && left.size() > 1 && first.isUcxOverTcp()) {
      Connection netty = requireNonNull(left.get(Carrier.NETTY)).connectionTo(peer);
      Failure failure = netty.failure();
      if (failure != null) {
        goesOnWithout(Carrier.NETTY, failure);
      }
      // Nobody waits for it to connect: a firewall may stand before its port.
      return netty.isOpen() ? netty : first;
    }
    return first;
  }

  /** Whether the fetch goes on after this failure, without that carrier. */
  boolean goesOnWithout(Carrier failed, Failure why) {
    if (FINAL.contains(why.cause()) || left.keySet().equals(Set.of(failed))) {
      return false;
    }
    if (left.remove(failed) != null) {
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
