package io.millrace.carrier.ucx.jucx;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.testing.Await;
import io.millrace.testing.Blocks;
import io.millrace.testing.ChildJvm;
import io.millrace.testing.Loopback;
import io.millrace.testing.PeerOptions;
import io.millrace.testing.PeerProcess;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Closing in mid-transfer. A transport that closed well has closed its workers' ports. */
class ClosingTest {
  private static final PeerOptions PEER = PeerProcess.with(Loopback.SHORT_TIMEOUT);

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void closesAReaderInMidTransfer(boolean serverIsFrozen) throws Exception {
    try (PeerProcess server = PEER.start("server");
        PeerProcess reader = PEER.start("reader", server)) {
      reader.startLoad(server, Blocks.MANY);
      server.child().signal(serverIsFrozen ? "STOP" : "CONT");

      reader.closeTransport();

      assertThat(reader.awaitLoad(server)).startsWith("CANCELLED");
      assertThat(reader.ports()).isEmpty();
      assertThat(reader.child().finish()).isZero();
      server.child().signal("CONT");
      Await.until("the server forgets the reader", () -> server.readers() == 0);
      server.finish();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void closesAServerInMidTransfer(boolean readerIsFrozen) throws Exception {
    try (PeerProcess server = PEER.start("server");
        PeerProcess reader = PEER.start("reader", server)) {
      reader.startLoad(server, Blocks.MANY);
      reader.child().signal(readerIsFrozen ? "STOP" : "CONT");

      server.closeTransport();

      assertThat(server.ports()).isEmpty();
      assertThat(server.child().finish()).isZero();
      reader.child().signal("CONT");
      // Over RDMA, no bulk data stands before the server's goodbye to a reader that was frozen.
      String goodbye = readerIsFrozen && Loopback.usesRdma() ? "|TIMED_OUT .* it closed the" : "";
      assertThat(reader.awaitLoad(server))
          .matches("(PEER_DEPARTED|CONNECTION_LOST" + goodbye + ") .*");
      reader.finish();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @Tag(Loopback.UCX)
  void neitherCrashesNorTouchesAWindowAgainAfterAForcedClose(boolean sharedMemory)
      throws Exception {
    List<String> overrides = List.of("sharedMemory=" + sharedMemory);
    try (ChildJvm child = new ChildJvm(ForcedCloses.class, Map.of(), overrides)) {
      assertThat(child.finish()).isZero();
    }
  }
}
