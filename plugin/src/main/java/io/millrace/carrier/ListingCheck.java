package io.millrace.carrier;

import io.millrace.membership.Descriptor;
import io.millrace.membership.Health;
import io.millrace.membership.Listing;
import io.millrace.wire.Cause;
import io.millrace.wire.Message.Failure;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a listing means for a connection on one carrier. */
record ListingCheck(CarrierKind carrier, Descriptor self) {
  /**
   * Why the connection must end, or null if the listing is fine or inconclusive.
   *
   * @param connected the peer's descriptor, if it has been dialled
   * @param givesUpOnSuspect whether late heartbeats are reason enough
   */
  @Nullable Failure objection(
      Listing listing, @Nullable Descriptor connected, boolean givesUpOnSuspect) {
    if (listing instanceof Listing.WithoutUcx without) {
      return new Failure(Cause.PEER_WITHOUT_UCX, "it has no carrier: " + without.reason());
    }
    if (!(listing instanceof Listing.Ready ready)) {
      // A draining peer still finishes what it has accepted.
      return listing instanceof Listing.Departed && connected == null
          ? new Failure(Cause.PEER_DEPARTED, "it has left, or is leaving")
          : null;
    }
    Descriptor peer = ready.descriptor();
    if (connected != null && connected.incarnation() != peer.incarnation()) {
      return new Failure(Cause.CONNECTION_LOST, "it has restarted");
    }
    if (ready.health() == Health.DEAD || (ready.health() == Health.SUSPECT && givesUpOnSuspect)) {
      return new Failure(Cause.PEER_DEAD, "its heartbeats have stopped");
    }
    if (!carrier.isOfferedBy(peer)) {
      return new Failure(Cause.PEER_WITHOUT_UCX, "it runs without that carrier");
    }
    Optional<String> difference =
        carrier == CarrierKind.UCX
            ? self.mismatchWith(peer)
            : self.withoutUcx().mismatchWith(peer.withoutUcx());
    return difference
        .map(what -> new Failure(Cause.MISMATCH, what + "; make them equal"))
        .orElse(null);
  }
}
