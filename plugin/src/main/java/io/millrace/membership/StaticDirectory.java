package io.millrace.membership;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A directory for use without Spark: a list of the descriptors that servers wrote. It has no
 * heartbeats, so only a request's own deadline finds a frozen peer.
 */
public final class StaticDirectory implements Directory {
  private final Map<String, Listing> listings = new ConcurrentHashMap<>();

  private StaticDirectory() {}

  /** Of two descriptors with one name, the later counts. */
  public static StaticDirectory of(List<Descriptor> peers) {
    StaticDirectory directory = new StaticDirectory();
    peers.forEach(directory::add);
    return directory;
  }

  /**
   * Reads a file with one {@link Descriptor#toJson} on each line that is not blank or a comment.
   */
  public static StaticDirectory read(Path file) throws IOException {
    StaticDirectory directory = new StaticDirectory();
    List<String> lines = new String(Files.readAllBytes(file), UTF_8).lines().toList();
    for (int i = 0; i < lines.size(); i++) {
      String line = lines.get(i).replace("\uFEFF", "").strip();
      try {
        if (!line.isEmpty() && !line.startsWith("#")) {
          directory.add(Descriptor.fromJson(line));
        }
      } catch (IllegalArgumentException e) {
        throw new IOException(
            "%s, line %d: %s. Each line must be one descriptor, as a server wrote it, in UTF-8."
                .formatted(file, i + 1, e.getMessage()),
            e);
      }
    }
    if (directory.listings.isEmpty()) {
      throw new IOException(file + " lists no peers.");
    }
    return directory;
  }

  /** Adds a peer, or replaces an earlier incarnation of it. */
  public void add(Descriptor peer) {
    listings.put(peer.name(), new Listing.Ready(peer, Health.SERVING));
  }

  /** Nobody hands out numbers here, so a peer's random incarnation gives it one. */
  @Override
  public CompletableFuture<Integer> publish(Descriptor descriptor) {
    add(descriptor);
    return CompletableFuture.completedFuture(Long.hashCode(descriptor.incarnation()));
  }

  @Override
  public void announce(String name, long incarnation, Phase phase) {}

  @Override
  public CompletableFuture<Listing> lookup(String name) {
    return CompletableFuture.completedFuture(listings.getOrDefault(name, new Listing.NotReady()));
  }

  @Override
  public CompletableFuture<Changes> changesSince(long version) {
    return CompletableFuture.completedFuture(new Changes(0, true, Map.copyOf(listings)));
  }
}
