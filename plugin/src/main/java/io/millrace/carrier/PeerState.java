package io.millrace.carrier;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A reader's connection to one peer, for a state dump.
 *
 * @param transports what UCX uses to reach the peer, such as "tcp/eth0"
 */
public record PeerState(
    String peer,
    CarrierKind carrier,
    Connection.State state,
    Set<String> transports,
    List<LaneState> lanes) {

  /**
   * One lane of the connection.
   *
   * @param oldestSequence the first request without a reply, or else {@code nextSequence}
   * @param waiting fetches that wait for room in the lane
   */
  public record LaneState(
      LaneType type,
      long oldestSequence,
      long nextSequence,
      int outstanding,
      int waiting,
      Duration oldestAge) {

    @Override
    public String toString() {
      return "%s sequence %d to %d, %d outstanding, %d waiting, oldest %d ms"
          .formatted(
              type, oldestSequence, nextSequence, outstanding, waiting, oldestAge.toMillis());
    }
  }

  @Override
  public String toString() {
    return "to %s, over %s: %s %s; %s"
        .formatted(
            peer,
            carrier.words(),
            state,
            transports,
            lanes.stream().map(LaneState::toString).collect(Collectors.joining("; ")));
  }
}
