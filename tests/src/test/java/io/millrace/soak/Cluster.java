package io.millrace.soak;

import io.millrace.testing.DirectoryServer;
import io.millrace.testing.Host;
import io.millrace.testing.Loopback;
import io.millrace.testing.PeerOptions;
import io.millrace.testing.PeerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Two hosts on one wire, and the reader and the server that live through a whole soak. */
final class Cluster implements AutoCloseable {
  static final Duration TIMEOUT = Duration.ofMillis(1500);
  static final String SHORT_TIMEOUT = "timeout=" + TIMEOUT.toMillis() + "ms";

  /** How a fetch from a frozen peer ends: the deadline and the heartbeats race. */
  static final String SILENT = "(TIMED_OUT|PEER_DEAD) .*";

  /** How a fetch ends that a fault may have met in any way. */
  static final String GIVEN_UP = "(TIMED_OUT|PEER_DEAD|CONNECTION_LOST) .*";

  private static final String[] HEARTBEATS = {"suspectAfter=300ms", "deadAfter=1200ms"};
  private static final String NEAR = "10.0.0.1";
  private static final String FAR = "10.0.0.2";
  private static final String WIRE = "net0";

  final Host near = new Host();
  final Host far = near.neighbour();
  final Path files = Files.createTempDirectory("millrace-soak");
  private final Path socket = files.resolve("directory");
  private final DirectoryServer directory =
      new DirectoryServer(socket, Loopback.settings(HEARTBEATS));
  final PeerProcess server;
  final PeerProcess reader;

  Cluster() throws IOException {
    near.wire(WIRE, NEAR, far, FAR);
    // A wire that is slower than the CPU keeps sockets full, so a fault meets half-sent windows.
    for (Host host : List.of(near, far)) {
      for (String device : List.of(WIRE, "lo")) {
        host.run("tc qdisc add dev %s root tbf rate 1gbit burst 1mb limit 16mb".formatted(device));
      }
    }
    server = onFarHost(SHORT_TIMEOUT).files(files).start("server");
    reader = onNearHost(SHORT_TIMEOUT).start("reader", server);
  }

  /** The reader's host. */
  PeerOptions onNearHost(String... overrides) {
    return steady(PeerProcess.with(overrides).on(near, NEAR)).directory(socket, HEARTBEATS);
  }

  /** The server's host. */
  PeerOptions onFarHost(String... overrides) {
    return steady(PeerProcess.with(overrides).on(far, FAR)).directory(socket, HEARTBEATS);
  }

  /** It knows only the peers that it meets, so that no heartbeat ends a wait. */
  PeerOptions withDefaultsOnNearHost() {
    return PeerProcess.with().on(near, NEAR);
  }

  PeerOptions withDefaultsOnFarHost() {
    return PeerProcess.with().on(far, FAR);
  }

  /** Silently drops what arrives at a host by the wire. */
  static void dropPackets(Host host) throws IOException {
    dropPackets(host, "");
  }

  /** Only those that meet a condition of nftables. */
  static void dropPackets(Host host, String condition) throws IOException {
    host.run(
        "nft 'add table inet fault; add chain inet fault in { type filter hook input priority 0; };"
            + " add rule inet fault in iifname %s %s drop'".formatted(WIRE, condition));
  }

  static void passPackets(Host host) throws IOException {
    host.run("nft delete table inet fault");
  }

  void awaitFullPools() {
    reader.awaitFullPool();
    server.awaitFullPool();
  }

  @Override
  public void close() throws IOException {
    reader.close();
    server.close();
    directory.close();
    far.close();
    near.close();
  }

  /** Keeps the JVM's own growth out of the footprint. */
  private static PeerOptions steady(PeerOptions options) {
    return options
        .jvmOption("-XX:+AlwaysPreTouch")
        .jvmOption("-XX:MarkSweepAlwaysCompactCount=1")
        .jvmOption("-XX:-UseDynamicNumberOfCompilerThreads");
  }
}
