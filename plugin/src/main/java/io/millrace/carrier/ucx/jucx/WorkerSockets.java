package io.millrace.carrier.ucx.jucx;

import io.millrace.log.Loggers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.slf4j.Logger;

/**
 * Finds the TCP sockets of a worker's endpoints, so that a link can end its connection for real.
 *
 * <p>UCX closes an endpoint by sending a closing message, and keeps the socket. If the peer closed
 * first with data unsent, its UCX frees its endpoint on that message and then uses it, which kills
 * that process. A socket that was shut down carries no such message.
 *
 * <p>UCX has no call that gives an endpoint's socket. But the worker's epoll set holds a set for
 * each device, and Linux lists each socket in those with the address of its owner. A listing grows
 * with the worker's links, so a reader takes just one, as it dials.
 */
final class WorkerSockets {
  private static final Logger LOG = Loggers.of(WorkerSockets.class);
  private static final Pattern ANY = entryWith("\\p{XDigit}+");

  /** Those with EPOLLOUT, which is 4. */
  private static final Pattern WRITER = entryWith("\\p{XDigit}*[4-7c-f]");

  /** An endpoint may change its socket while it connects, and then only {@code owner} holds. */
  record Claim(NativeSocket socket, String owner) {}

  private record Entry(int fd, String owner) {}

  private final int epollFd;
  private final Map<Integer, FdInfo> listings = new HashMap<>();
  private final boolean listable;
  private final Set<String> claimedOwners = new HashSet<>();

  /** Those of links that have ended, until UCX has closed them. */
  private final Set<NativeSocket> lingering = new HashSet<>();

  WorkerSockets(int epollFd) {
    this.epollFd = epollFd;
    this.listable = canList();
  }

  /** False without {@code /proc}, and in a sandbox that imitates only part of it. */
  boolean canBeListed() {
    return listable;
  }

  /** The owners that wait to write. A new endpoint is one until the worker's next progress. */
  Set<String> writers() throws IOException {
    return sockets(WRITER).stream().map(Entry::owner).collect(Collectors.toSet());
  }

  /** The sockets of a new endpoint, which are not among {@code others}. */
  List<Claim> claimNew(Set<String> others) throws IOException {
    lingering.removeIf(socket -> !socket.isOpen());
    List<Claim> claims = new ArrayList<>();
    for (Entry entry : sockets(WRITER)) {
      NativeSocket.at(entry.fd())
          .filter(socket -> !lingering.contains(socket) && !others.contains(entry.owner()))
          .filter(socket -> claimedOwners.add(entry.owner()))
          .ifPresent(socket -> claims.add(new Claim(socket, entry.owner())));
    }
    return claims;
  }

  /** The endpoint must not have failed: then its owners' addresses may be another's by now. */
  void shutDown(List<Claim> claims) {
    for (Claim claim : claims) {
      if (claim.socket().isOpen()) {
        claim.socket().shutDown();
      } else {
        shutDownThoseOf(claim.owner());
      }
    }
    release(claims);
  }

  void release(List<Claim> claims) {
    for (Claim claim : claims) {
      claimedOwners.remove(claim.owner());
      lingering.add(claim.socket());
    }
  }

  void close() {
    listings.values().forEach(FdInfo::close);
    listings.clear();
  }

  /** Each set holds at least the descriptor that wakes its worker. */
  private boolean canList() {
    try {
      return !entries(epollFd, ANY).isEmpty();
    } catch (IOException e) {
      // Only a shortage of descriptors is left, which passes.
      return Files.exists(Path.of("/proc/self/fdinfo/" + epollFd));
    }
  }

  private void shutDownThoseOf(String owner) {
    try {
      sockets(ANY).stream()
          .filter(entry -> entry.owner().equals(owner))
          .forEach(entry -> NativeSocket.at(entry.fd()).ifPresent(NativeSocket::shutDown));
    } catch (IOException e) {
      LOG.warn("Could not find a socket of UCX's to shut it down: {}", e.getMessage());
    }
  }

  private List<Entry> sockets(Pattern wanted) throws IOException {
    List<Entry> found = new ArrayList<>();
    for (Entry device : listable ? entries(epollFd, ANY) : List.<Entry>of()) {
      found.addAll(entries(device.fd(), wanted));
    }
    return found;
  }

  private List<Entry> entries(int fd, Pattern wanted) throws IOException {
    FdInfo listing = listings.get(fd);
    if (listing == null) {
      listing = new FdInfo(fd);
      listings.put(fd, listing);
    }
    return wanted
        .matcher(listing.read())
        .results()
        .map(row -> new Entry(Integer.parseInt(row.group(1)), row.group(2)))
        .toList();
  }

  private static Pattern entryWith(String events) {
    return Pattern.compile("tfd: ++(\\d++) events: ++" + events + " data: ++(\\p{XDigit}++)");
  }
}
