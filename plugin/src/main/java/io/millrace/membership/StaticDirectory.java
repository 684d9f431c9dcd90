package io.millrace.membership;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.PublicApi;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A directory for use without Spark: a list of the descriptors that servers wrote. It has no
 * heartbeats, so only a request's own deadline finds a frozen peer.
 */
@PublicApi
public final class StaticDirectory implements Directory {
  private static final int MAX_FILE_BYTES = 16 << 20;

  private final Map<String, Listing> listings = new ConcurrentHashMap<>();

  private StaticDirectory() {}

  /** Of two descriptors with one name, the later counts. */
  public static StaticDirectory of(List<Descriptor> peers) {
    StaticDirectory directory = new StaticDirectory();
    peers.forEach(directory::add);
    return directory;
  }

  /**
   * Reads a peer list, as {@link #descriptorsIn} does.
   *
   * @throws IOException also if it lists no peers
   */
  public static StaticDirectory read(Path file) throws IOException {
    List<Descriptor> peers = descriptorsIn(file);
    if (peers.isEmpty()) {
      throw new IOException(file + " lists no peers.");
    }
    return of(peers);
  }

  /**
   * Reads a file with one {@link Descriptor#toJson} on each line that is not blank or a comment.
   *
   * @return the last descriptor of each name, in the order in which the names first stand
   */
  public static List<Descriptor> descriptorsIn(Path file) throws IOException {
    Map<String, Descriptor> peers = new LinkedHashMap<>();
    List<String> lines = text(file).lines().toList();
    for (int i = 0; i < lines.size(); i++) {
      String line = lines.get(i).replace("\uFEFF", "").strip();
      try {
        if (!line.isEmpty() && !line.startsWith("#")) {
          Descriptor peer = Descriptor.fromJson(line);
          peers.put(peer.name(), peer);
        }
      } catch (IllegalArgumentException e) {
        throw new IOException(
            "%s, line %d: %s. Each line must be one descriptor, as a server wrote it, in UTF-8."
                .formatted(file, i + 1, e.getMessage()),
            e);
      }
    }
    return List.copyOf(peers.values());
  }

  private static String text(Path file) throws IOException {
    try (InputStream in = new FileInputStream(file.toFile())) {
      byte[] bytes = in.readNBytes(MAX_FILE_BYTES + 1);
      if (bytes.length > MAX_FILE_BYTES) {
        throw new IOException(
            "%s has over %d MiB, so it is no peer list.".formatted(file, MAX_FILE_BYTES >> 20));
      }
      return new String(bytes, UTF_8);
    }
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
