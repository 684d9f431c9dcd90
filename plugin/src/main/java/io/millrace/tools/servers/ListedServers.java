package io.millrace.tools.servers;

import io.millrace.membership.Descriptor;
import io.millrace.membership.StaticDirectory;
import io.millrace.tools.options.Console;
import io.millrace.tools.path.DataPath;
import io.millrace.tools.path.FetchFailure;
import io.millrace.tools.path.GeneratedBlocks;
import io.millrace.tools.path.Shape;
import io.millrace.tools.path.Shuffle;
import io.millrace.tools.path.TransportPath;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The servers of a peer list, which hold {@link GeneratedBlocks}. */
public final class ListedServers implements Servers {
  private static final Duration PAUSE = Duration.ofMillis(500);

  private final List<Descriptor> peers;

  private ListedServers(List<Descriptor> peers) {
    this.peers = peers;
  }

  /**
   * Reads the list again and again until its servers answer. While a server starts, the list may be
   * missing or short, or still hold its line of an earlier start.
   *
   * @param wanted how many of the first servers to take; by default, all
   * @param patience no attempt begins after this
   */
  public static ListedServers await(
      Path file, @Nullable Integer wanted, Duration patience, TransportPath path)
      throws IOException, InterruptedException {
    long start = System.nanoTime();
    String shown = "";
    while (true) {
      List<Descriptor> listed =
          Files.notExists(file) ? List.of() : StaticDirectory.descriptorsIn(file);
      int count = wanted == null ? Math.max(1, listed.size()) : wanted;
      Optional<String> obstacle =
          listed.size() < count
              ? Optional.of(shortage(file, listed.size(), count))
              : obstacle(listed.subList(0, count), path);
      if (obstacle.isEmpty()) {
        ListedServers servers = new ListedServers(listed.subList(0, count));
        Console.say("Reading from " + servers + ".");
        return servers;
      }
      if (System.nanoTime() - start >= patience.toNanos()) {
        throw new IOException(
            "Gave up after %d s. %s Check that 'serve' runs, that the list holds its latest line, and that no firewall is in the way."
                .formatted(patience.toSeconds(), Console.sentence(obstacle.get())));
      }
      if (!obstacle.get().equals(shown)) {
        shown = obstacle.get();
        Console.say(
            "%s Trying again for up to %d s."
                .formatted(Console.sentence(shown), patience.toSeconds()));
      }
      Thread.sleep(PAUSE.toMillis());
    }
  }

  @Override
  public int count() {
    return peers.size();
  }

  @Override
  public String address(DataPath path, int server) {
    return peers.get(server).toJson();
  }

  @Override
  public Shuffle provide(Shape shape) {
    return new GeneratedBlocks().shuffle(shape);
  }

  /** Generated blocks take no room. */
  @Override
  public void remove(Shuffle shuffle) {}

  /** The servers end by themselves. */
  @Override
  public void close() {}

  @Override
  public String toString() {
    return peers.stream()
        .map(peer -> peer.name() + " on " + peer.host())
        .collect(Collectors.joining(", "));
  }

  private static String shortage(Path file, int listed, int wanted) {
    return Files.notExists(file)
        ? file + " does not exist"
        : "%s lists %d of %d peers".formatted(file, listed, wanted);
  }

  /** Why the peers do not answer yet. What waiting cannot cure is thrown. */
  private static Optional<String> obstacle(List<Descriptor> peers, TransportPath path)
      throws IOException, InterruptedException {
    for (Descriptor peer : peers) {
      requireSameSide(peer, path);
    }
    // A new reader each time, since one that has failed backs off.
    try (DataPath.Reader reader = path.open(peers.stream().map(Descriptor::toJson).toList())) {
      reader.connect();
      return Optional.empty();
    } catch (FetchFailure e) {
      return switch (e.outcome().cause()) {
        case MISMATCH, REFUSED, PEER_WITHOUT_UCX -> throw e;
        default -> Optional.of(e.outcome().message());
      };
    }
  }

  /** Each side dials the other, so loopback on just one of them leads nowhere. */
  private static void requireSameSide(Descriptor peer, TransportPath path) throws IOException {
    boolean onLoopback = peer.host().matches("localhost|127\\.[\\d.]+|[0:]+:1");
    if (onLoopback != path.host().isLoopbackAddress()) {
      throw new IOException(
          "Peer %s listens on %s, and this side on %s. Give %s --host, with its host's address."
              .formatted(
                  peer.name(),
                  peer.host(),
                  path.host().getHostAddress(),
                  onLoopback ? "'serve'" : "'bench'"));
    }
  }
}
