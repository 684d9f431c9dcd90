package io.millrace.carrier.ucx.jucx;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.carrier.Connection;
import io.millrace.fetch.Outcome;
import io.millrace.membership.Directory;
import io.millrace.membership.StaticDirectory;
import io.millrace.metrics.Counter;
import io.millrace.testing.Await;
import io.millrace.testing.Blocks;
import io.millrace.testing.Loopback;
import io.millrace.testing.PatternBlocks;
import io.millrace.testing.PeerProcess;
import io.millrace.testing.Sockets;
import io.millrace.testing.Verifier;
import io.millrace.transport.Transport;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Connections that break while both sides live. */
class ReconnectionTest {
  private static final String[] SMALL = {"memory=2m", "windowSize=128k"};

  @Test
  void connectsAgainAfterEitherSideLostItsSocketInMidTransfer() throws Exception {
    try (PeerProcess server = PeerProcess.with().start("server");
        PeerProcess reader = PeerProcess.with().start("reader", server)) {
      for (PeerProcess side : List.of(server, reader, server, reader)) {
        reader.startLoad(server, Blocks.MANY);

        side.cut();

        assertThat(reader.awaitLoad(server)).startsWith("CONNECTION_LOST");
        reader.reconnect(server);
      }
      assertThat(reader.counter(Counter.CONNECTIONS_OPENED)).isEqualTo(5);
      Await.until("only one worker dials", () -> reader.ports().size() == 2);
      reader.finish();
      server.finish();
    }
  }

  @Test
  void closesTheWorkerThatDialledAFrozenOrDeadServer() throws Exception {
    try (PeerProcess frozen = PeerProcess.with().start("frozen");
        PeerProcess dead = PeerProcess.with().start("dead");
        PeerProcess reader = PeerProcess.with("timeout=2s").start("reader", frozen, dead)) {
      frozen.child().signal("STOP");
      dead.child().close();

      assertThat(reader.fetch(frozen, Blocks.FEW)).startsWith("TIMED_OUT");
      assertThat(reader.fetch(dead, Blocks.FEW)).startsWith("CONNECTION_LOST");

      Await.until("no worker dials", () -> reader.ports().size() == 1);
      frozen.child().signal("CONT");
      reader.reconnect(frozen);
      reader.finish();
      frozen.finish();
    }
  }

  /** A worker dials a server once, so a server that was dialled n times needs the nth worker. */
  @Test
  void retiresTheOldestWorkerWhenMorePeersReconnectThanThereMayBeWorkers() throws Exception {
    StaticDirectory directory = StaticDirectory.of(List.of());
    Map<Integer, Transport> servers = new LinkedHashMap<>();
    try (Transport reader = Loopback.peer("reader", directory, SMALL).start()) {
      int others = Sockets.listeningPorts().size();
      for (int cuts = 0; cuts < UcxFabric.MAX_WORKERS + 2; cuts++) {
        String name = "server" + cuts;
        int port = startServer(name, directory, servers);
        reconnect(reader, name);
        for (int i = 0; i < cuts; i++) {
          assertThat(Sockets.cut(either -> either == port)).isPositive();
          Await.until("the reader notices", () -> !isOpen(reader, name));
          reconnect(reader, name);
          assertThat(Sockets.listeningPorts().size() - others - servers.size())
              .isLessThanOrEqualTo(UcxFabric.MAX_WORKERS);
        }
      }
      assertThat(isOpen(reader, "server0")).as("the oldest connection is open").isFalse();

      // Retirement is no failure: the next fetch connects at once.
      Verifier.fetchAll(reader, "server0", Blocks.FEW.ids());
      servers.values().forEach(server -> reconnect(reader, server.descriptor().name()));
      Loopback.awaitFullPool(reader);
      servers.values().forEach(Loopback::awaitFullPool);
    } finally {
      servers.values().forEach(Transport::close);
    }
  }

  @Test
  void aWorkerIsReplacedOnceItHasDialledManyServersThatAreGone() throws Exception {
    StaticDirectory directory = StaticDirectory.of(List.of());
    try (Transport reader = Loopback.peer("reader", directory, SMALL).start();
        Transport lasting = Loopback.peer("lasting", directory, SMALL).start()) {
      reconnect(reader, lasting.descriptor().name());
      for (int i = 0; i < Worker.MOST_BYGONE + 100 && isOpen(reader, "lasting"); i++) {
        try (Transport passing = Loopback.peer("passing" + i, directory, SMALL).start()) {
          reconnect(reader, passing.descriptor().name());
        }
      }

      assertThat(isOpen(reader, "lasting")).as("the first worker's link is open").isFalse();
      Verifier.fetchAll(reader, "lasting", Blocks.FEW.ids());
    }
  }

  private static int startServer(String name, Directory directory, Map<Integer, Transport> servers)
      throws IOException {
    Set<Integer> before = Set.copyOf(Sockets.listeningPorts());
    Transport server = Loopback.peer(name, directory, SMALL).start();
    int port =
        Sockets.listeningPorts().stream().filter(p -> !before.contains(p)).findAny().orElseThrow();
    servers.put(port, server);
    return port;
  }

  private static void reconnect(Transport reader, String name) {
    Await.until(
        "a fetch from " + name + " succeeds",
        () -> Verifier.fetch(reader, name, PatternBlocks.blocks(2, 100)) instanceof Outcome.Done);
  }

  private static boolean isOpen(Transport reader, String name) {
    return reader.state().peers().stream()
        .anyMatch(peer -> peer.peer().equals(name) && peer.state() == Connection.State.OPEN);
  }
}
