package io.millrace.transport;

import io.millrace.carrier.PeerState;
import io.millrace.serve.ReaderState;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A dump of what a transport is doing.
 *
 * @param peers those that this transport reads from
 * @param readers those that read from this transport
 */
public record State(
    int fetchingWindowsInUse,
    int servingWindowsInUse,
    List<PeerState> peers,
    List<ReaderState> readers) {

  /** Zero when nothing is under way and every fetch is finished or closed. */
  public int windowsInUse() {
    return fetchingWindowsInUse + servingWindowsInUse;
  }

  /** What UCX really uses to reach the peers, such as "tcp/eth0". */
  public Set<String> transports() {
    return peers.stream()
        .flatMap(peer -> peer.transports().stream())
        .collect(Collectors.toCollection(TreeSet::new));
  }

  @Override
  public String toString() {
    String windows =
        "windows in use: %d fetching, %d serving"
            .formatted(fetchingWindowsInUse, servingWindowsInUse);
    return Stream.of(List.of(windows), peers, readers)
        .flatMap(List::stream)
        .map(Object::toString)
        .collect(Collectors.joining("\n"));
  }
}
