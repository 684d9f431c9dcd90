package io.millrace.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.carrier.ucx.Ucx;
import io.millrace.config.Settings;
import io.millrace.membership.Directory;
import io.millrace.transport.Transport;
import io.millrace.transport.TransportBuilder;
import java.io.IOException;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Transports on real UCX, pinned to loopback. */
public final class Loopback {
  /** The tag of the tests that run once for each UCX version. */
  public static final String UCX = "ucx";

  /** The prefix of the UCX under test; by default, the system's. */
  public static final String HOME = System.getProperty("millrace.ucx.home", "");

  /** The port that {@code ci/rdma} adds to loopback. */
  private static final @Nullable String RDMA = System.getenv("MILLRACE_TEST_RDMA");

  /** An emulated guest needs seconds for a handshake. */
  public static final String SHORT_TIMEOUT = RDMA == null ? "timeout=2s" : "timeout=8s";

  private Loopback() {}

  public static boolean usesRdma() throws IOException {
    return RDMA != null && !Ucx.get().load(HOME).startsWith("1.13.");
  }

  /** A pattern for the transport that UCX must report. */
  public static String transport() throws IOException {
    return usesRdma() ? "rc_\\w+/" + RDMA : "tcp/lo";
  }

  /** Each override is "name=value", without the prefix of the key. */
  public static Settings settings(String... overrides) {
    Map<String, String> values =
        new HashMap<>(
            Map.of(
                Settings.DEVICES.key(),
                RDMA == null ? "lo" : "lo," + RDMA,
                Settings.HOME.key(),
                HOME));
    for (String override : overrides) {
      String[] pair = override.split("=", 2);
      values.put(Settings.PREFIX + pair[0], pair[1]);
    }
    Settings settings = Settings.of(values);
    assertThat(settings.warnings()).isEmpty();
    return settings;
  }

  /** A peer that serves {@link PatternBlocks}. */
  public static TransportBuilder peer(String name, Directory directory, String... overrides) {
    return Transport.builder(name)
        .host(InetAddress.getLoopbackAddress())
        .directory(directory)
        .settings(settings(overrides))
        .serve(new PatternBlocks());
  }

  public static void awaitFullPool(Transport transport) {
    Await.until("the pool is full again", () -> transport.state().windowsInUse() == 0);
  }
}
