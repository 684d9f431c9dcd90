package io.millrace.fabric.ucx;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.millrace.log.Loggers;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;

/**
 * Finds the TCP sockets of a worker's endpoints, so that a link can end its connection for real.
 *
 * <p>UCX closes an endpoint by sending a closing message, and keeps the socket. If the peer closed
 * first with data unsent, its UCX frees its endpoint on that message and then uses it, which kills
 * that process. A socket that was shut down carries no such message.
 *
 * <p>UCX has no call that gives an endpoint's socket. But the worker's epoll set holds a set for
 * each device, and Linux lists each socket in those with the address of its owner.
 */
final class WorkerSockets {
  private static final Logger LOG = Loggers.of(WorkerSockets.class);
  private static final Pattern ENTRY =
      Pattern.compile("tfd: +(\\d+) events: +(\\p{XDigit}+) data: +(\\p{XDigit}+)");
  private static final long EPOLLOUT = 4;
  private static final int SHUT_RDWR = 2;

  /** An endpoint may change its socket while it connects, so only {@code owner} identifies it. */
  private record Entry(int fd, long events, String owner) {}

  private final int epollFd;

  WorkerSockets(int epollFd) {
    this.epollFd = epollFd;
  }

  /** The owners that wait to write. A new endpoint is one until the worker's next progress. */
  Set<String> writers() {
    return sockets()
        .filter(entry -> (entry.events() & EPOLLOUT) != 0)
        .map(Entry::owner)
        .collect(Collectors.toCollection(HashSet::new));
  }

  /** The owners' endpoint must not have failed: then their addresses may be another's by now. */
  void shutDown(Set<String> owners) {
    if (!owners.isEmpty()) {
      sockets()
          .filter(entry -> owners.contains(entry.owner()))
          .forEach(entry -> Libc.shutdown(entry.fd(), SHUT_RDWR));
    }
  }

  private Stream<Entry> sockets() {
    return entries(epollFd).flatMap(device -> entries(device.fd()));
  }

  private static Stream<Entry> entries(int fd) {
    try (InputStream listing = new FileInputStream("/proc/self/fdinfo/" + fd)) {
      return ENTRY
          .matcher(new String(listing.readAllBytes(), US_ASCII))
          .results()
          .map(
              row ->
                  new Entry(
                      Integer.parseInt(row.group(1)),
                      Long.parseLong(row.group(2), 16),
                      row.group(3)));
    } catch (IOException e) {
      LOG.debug("Could not list UCX's sockets.", e);
      return Stream.empty();
    }
  }
}
