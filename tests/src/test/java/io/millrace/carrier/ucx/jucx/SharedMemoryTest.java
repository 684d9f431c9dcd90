package io.millrace.carrier.ucx.jucx;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.testing.Await;
import io.millrace.testing.Blocks;
import io.millrace.testing.Host;
import io.millrace.testing.Loopback;
import io.millrace.testing.PeerOptions;
import io.millrace.testing.PeerProcess;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Faults between peers that share memory, where no socket tells of a peer's end. */
class SharedMemoryTest {

  @ParameterizedTest
  @ValueSource(strings = {"KILL", "STOP"})
  void givesUpOnAServerThatIsKilledOrFrozen(String signal) throws Exception {
    try (PeerProcess server = sharing().start("server");
        PeerProcess reader = sharing().start("reader", server)) {
      reader.startLoad(server, Blocks.MANY);
      assertThat(reader.transports()).contains("/memory");

      server.child().signal(signal);

      assertThat(reader.awaitLoad(server)).matches("(TIMED_OUT|CONNECTION_LOST) .*");
      assertThat(reader.ports()).as("no worker dials the network").hasSize(1);
      reader.finish();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"KILL", "STOP"})
  void takesItsWindowsBackFromAReaderThatIsKilledOrFrozen(String signal) throws Exception {
    try (PeerProcess server = sharing().start("server");
        PeerProcess reader = sharing().start("reader", server)) {
      reader.startLoad(server, Blocks.MANY);

      reader.child().signal(signal);

      server.awaitFullPool();
      server.awaitSleep();
      try (PeerProcess next = sharing().start("next", server)) {
        next.fetchAll(server);
      }
      server.finish();
    }
  }

  /** A freeze between claiming a place in a worker's queue and filling it jams that queue. */
  @Test
  void aPeerThatStopsInMidSendHoldsUpNoOther() throws Exception {
    PeerOptions options = PeerProcess.with("sharedMemory=true", "timeout=3s");
    try (PeerProcess peer = options.start("peer");
        PeerProcess victim = options.start("victim", peer);
        PeerProcess bystander = options.start("bystander", peer)) {
      peer.meet(victim);
      peer.meet(bystander);
      peer.fetchAll(bystander);
      bystander.fetchAll(peer);
      victim.startLoad(peer, Blocks.MANY);
      peer.startLoad(victim, Blocks.MANY);

      victim.child().signal("STOP");
      for (int i = 0; i < 200; i++) {
        peer.fetchAll(bystander);
        bystander.fetchAll(peer);
        victim.child().signal("CONT");
        Thread.sleep(10);
        victim.child().signal("STOP");
      }
      victim.child().signal("KILL");

      peer.fetchAll(bystander);
      bystander.fetchAll(peer);
      assertThat(peer.transports() + bystander.transports()).doesNotContain("tcp");
      peer.awaitFullPool();
      assertThat(peer.child().finish()).as("the exit status").isZero();
    }
  }

  @Test
  @Tag(Loopback.UCX)
  void aReaderCopiesStraightFromTheServer() throws Exception {
    assertThat(transportsOfAFetch(sharing(), sharing())).contains("cma/memory");
  }

  @Test
  @Tag(Loopback.UCX)
  void worksWhereOneProcessMayNotReadAnother() throws Exception {
    PeerOptions options = sharing().variable("UCX_CMA_MEMORY_INVALIDATE", "n");
    assertThat(transportsOfAFetch(options, options)).contains("/memory").doesNotContain("cma");
  }

  @Test
  void aPeerThatHasInheritedMillracesOwnVariablesStillMatches() throws Exception {
    PeerOptions child =
        sharing().variable("UCX_MM_FIFO_SIZE", "64").variable("UCX_IB_RX_QUEUE_LEN", "512");
    assertThat(transportsOfAFetch(child, sharing())).contains("/memory");
  }

  @Test
  void usesTheNetworkIfNobodyAnswersTheDoor() throws Exception {
    try (PeerProcess server = sharing().start("server");
        PeerProcess reader =
            PeerProcess.with("sharedMemory=true", "timeout=6s").start("reader", server)) {
      server.child().signal("STOP");
      int workers = reader.ports().size();
      reader.startFetch(server, Blocks.FEW);
      Await.until("the reader dials the network", () -> reader.ports().size() > workers);
      server.child().signal("CONT");

      assertThat(reader.awaitFetch()).isEqualTo(PeerProcess.DONE);
      assertThat(reader.transports()).isEqualTo("[tcp/lo]");
      reader.finish();
      server.finish();
    }
  }

  @Test
  void usesTheNetworkForAPeerInAnotherPidNamespace() throws Exception {
    try (Host host = new Host()) {
      PeerOptions contained =
          sharing()
              .on(host, "127.0.0.1")
              .under("unshare", "--pid", "--fork", "--kill-child", "--mount-proc");
      fetchesOverTcp(contained, contained);
    }
  }

  @Test
  void usesTheNetworkIfOnlyOneSideShares() throws Exception {
    fetchesOverTcp(sharing(), PeerProcess.with());
    fetchesOverTcp(PeerProcess.with(), sharing());
  }

  /** UCX 1.13 then has no shared memory. Later ones turn to System V's, which is not in there. */
  @ParameterizedTest
  @ValueSource(strings = {"64k", "6m"})
  void fetchesThoughDevShmIsTooSmall(String size) throws Exception {
    try (Host host = new Host()) {
      host.run("mount -t tmpfs -o size=%s tmpfs /dev/shm".formatted(size));
      PeerOptions cramped = sharing().on(host, "127.0.0.1");
      assertThat(transportsOfAFetch(cramped, cramped)).containsAnyOf("tcp/lo", "sysv/memory");
    }
  }

  @Test
  void usesTheNetworkOnceASharedLinkHasFailed() throws Exception {
    PeerOptions options = sharing().variable("UCX_TLS", "tcp,sm");
    try (PeerProcess server = options.start("server");
        PeerProcess reader = options.start("reader", server)) {
      reader.startLoad(server, Blocks.MANY);
      assertThat(reader.transports()).contains("/memory");
      server.child().signal("STOP");
      reader.awaitLoad(server);
      server.child().signal("CONT");

      reader.reconnect(server);

      assertThat(reader.transports()).contains("tcp/lo").doesNotContain("/memory");
      reader.finish();
      server.finish();
    }
  }

  private static void fetchesOverTcp(PeerOptions serving, PeerOptions reading) throws Exception {
    assertThat(transportsOfAFetch(serving, reading)).contains("tcp/lo").doesNotContain("/memory");
  }

  private static String transportsOfAFetch(PeerOptions serving, PeerOptions reading)
      throws Exception {
    try (PeerProcess server = serving.start("server");
        PeerProcess reader = reading.start("reader", server)) {
      assertThat(reader.fetch(server, Blocks.MANY)).isEqualTo(PeerProcess.DONE);
      String transports = reader.transports();
      reader.finish();
      server.finish();
      return transports;
    }
  }

  private static PeerOptions sharing() {
    return PeerProcess.with("sharedMemory=true", "timeout=2s");
  }
}
