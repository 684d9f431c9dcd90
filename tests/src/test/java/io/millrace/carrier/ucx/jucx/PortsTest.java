package io.millrace.carrier.ucx.jucx;

import static io.millrace.testing.PeerProcess.DONE;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.config.Settings;
import io.millrace.metrics.Counter;
import io.millrace.testing.Blocks;
import io.millrace.testing.Host;
import io.millrace.testing.Loopback;
import io.millrace.testing.PeerOptions;
import io.millrace.testing.PeerProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The devices and ports that UCX listens on. Fixed ports are used only on a private host. */
class PortsTest {
  private static final String LOOPBACK = "127.0.0.1";

  @Test
  @Tag(Loopback.UCX)
  void sleepsAndServesAfterHealthProbesAndStrayBytes() throws Exception {
    try (PeerProcess server = PeerProcess.with().start("server");
        PeerProcess reader = PeerProcess.with().start("reader", server)) {
      reader.fetchAll(server);
      int port = server.ports().get(0);
      try (Socket unfinished = new Socket(InetAddress.getLoopbackAddress(), port)) {
        unfinished.getOutputStream().write(new byte[] {1, 2, 3});
        for (String probe : List.of("", "\n", "1234567", "GET /health HTTP/1.1\r\n\r\n")) {
          try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.getOutputStream().write(probe.getBytes(US_ASCII));
          }
        }
        try (SSLSocket tls =
            (SSLSocket) SSLSocketFactory.getDefault().createSocket(LOOPBACK, port)) {
          assertThatThrownBy(tls::startHandshake).isInstanceOf(IOException.class);
        }

        server.awaitSleep();
      }
      reader.fetchAll(server);
      assertThat(reader.counter(Counter.CONNECTIONS_FAILED)).isZero();
      server.finish();
    }
  }

  @Test
  void sleepsWhileConnectedAndIdle() throws Exception {
    try (PeerProcess server = PeerProcess.with().start("server");
        PeerProcess reader = PeerProcess.with().start("reader", server)) {
      reader.fetchAll(server);

      reader.awaitSleep();
      server.awaitSleep();

      reader.fetchAll(server);
    }
  }

  @Test
  @Tag(Loopback.UCX)
  void keepsToItsPortRangeAndNamesTheCureWhenThatIsFull() throws Exception {
    try (Host host = new Host()) {
      PeerOptions options = PeerProcess.with("portRange=7000-7002").on(host, LOOPBACK);
      try (PeerProcess server = options.start("server");
          PeerProcess reader = options.start("reader", server);
          PeerProcess late = options.launch()) {
        reader.fetchAll(server);
        assertThat(Stream.concat(server.ports().stream(), reader.ports().stream()))
            .containsExactlyInAnyOrder(7000, 7001, 7002);

        assertThat(late.start("late")).contains("7000-7002", Settings.PORT_RANGE.key());
        server.meet(reader);
        assertThat(server.fetch(reader, Blocks.FEW))
            .startsWith("CONNECTION_LOST")
            .contains("7000-7002", Settings.PORT_RANGE.key());

        reader.fetchAll(server);
        reader.finish();
        assertThat(late.start("late")).isEqualTo(DONE);
      }
    }
  }

  @Test
  @Tag(Loopback.UCX)
  void takesNoBytesFromTheProcessThatNowHasAStaleAddress() throws Exception {
    try (Host host = new Host()) {
      PeerOptions onePort =
          PeerProcess.with().variable(WorkerPorts.VARIABLE, "7000").on(host, LOOPBACK);
      try (PeerProcess departed = onePort.start("server");
          PeerProcess reader =
              PeerProcess.with("timeout=2s").on(host, LOOPBACK).start("reader", departed)) {
        departed.finish();
        try (PeerProcess successor = onePort.start("server")) {
          assertThat(reader.fetch(departed, Blocks.FEW))
              .startsWith("CONNECTION_LOST")
              .contains("earlier incarnation");
          assertThat(successor.counter(Counter.RENDEZVOUS_BYTES_SENT)).isZero();

          reader.meet(successor);
          reader.reconnect(successor);
          successor.finish();
        }
      }
    }
  }

  @Test
  void usesTheDeviceOfTheHostsOwnAddress() throws Exception {
    try (Host left = new Host();
        Host right = left.neighbour()) {
      // Only the middle one leads to the peer, and the default route takes another.
      left.wire("net0", "10.0.0.1", right, "10.7.0.2");
      left.wire("net1", "10.0.1.1", right, "10.0.1.2");
      left.wire("net2", "10.0.2.1", right, "10.7.2.2");
      left.run("ip route add default dev net0");
      right.run("ip route add default dev net2");
      try (PeerProcess server = PeerProcess.with().on(left, "10.0.1.1").start("server");
          PeerProcess reader = PeerProcess.with().on(right, "10.0.1.2").start("reader", server)) {
        reader.fetchAll(server);

        assertThat(reader.transports()).isEqualTo("[tcp/net1]");
        assertThat(server.ports()).hasSize(1);
      }
    }
  }

  @Test
  @Tag(Loopback.UCX)
  void listensOnNoOtherAddressThanTheHostsOwnUnlessTheDeviceIsNamed() throws Exception {
    try (Host host = new Host();
        Host other = host.neighbour()) {
      host.wire("net0", "10.0.0.1", other, "10.0.0.2");
      host.run("ip address add 10.0.0.9/24 dev net0");
      for (String address : List.of("10.0.0.9", "127.0.0.2")) {
        try (PeerProcess peer = PeerProcess.with().on(host, address).launch()) {
          assertThat(peer.start("peer"))
              .containsPattern("stays off TCP.* which is (10|127).0.0.1 and not " + address);
          assertThat(peer.ports()).isEmpty();
        }
      }
      try (PeerProcess first = PeerProcess.with().on(host, "10.0.0.1").start("first");
          PeerProcess named =
              PeerProcess.with("devices=net0").on(host, "10.0.0.9").start("named", first)) {
        named.fetchAll(first);
      }
    }
  }

  @Test
  void ucxsOwnVariableCanNarrowTheDevicesAndNeverWidenThem() throws Exception {
    try (Host host = new Host();
        Host other = host.neighbour()) {
      host.wire("net0", "10.0.0.1", other, "10.0.0.2");
      try (PeerProcess all =
              PeerProcess.with()
                  .variable("UCX_NET_DEVICES", "all")
                  .on(host, LOOPBACK)
                  .start("all");
          PeerProcess wrong =
              PeerProcess.with().variable("UCX_NET_DEVICES", "net0").on(host, LOOPBACK).launch()) {
        assertThat(all.ports()).hasSize(1);
        assertThat(wrong.start("wrong")).contains("UCX_NET_DEVICES leaves out lo");
      }
    }
  }
}
