package io.millrace.carrier.ucx.jucx;

import static io.millrace.testing.PeerProcess.DONE;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.metrics.Counter;
import io.millrace.testing.Blocks;
import io.millrace.testing.PeerOptions;
import io.millrace.testing.PeerProcess;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Who may connect to whom, on real UCX. */
class HandshakeTest {

  @ParameterizedTest
  @CsvSource({"1.18, 1.22", "1.22, system"})
  void refusesAnotherUcxVersionBeforeDialling(String serverUcx, String readerUcx) throws Exception {
    try (PeerProcess server = withUcx(serverUcx).start("server");
        PeerProcess reader = withUcx(readerUcx).start("reader", server)) {
      assertRefused(
          server,
          reader,
          "the UCX version is %s there and %s here".formatted(version(server), version(reader)));
    }
  }

  @ParameterizedTest
  @CsvSource({"UCX_TCP_TX_SEG_SIZE, 64k", "UCX_RNDV_THRESH, 4k"})
  void refusesOtherUcxVariablesBeforeDialling(String name, String value) throws Exception {
    try (PeerProcess server = PeerProcess.with().variable(name, value).start("server");
        PeerProcess reader = PeerProcess.with().start("reader", server)) {
      assertRefused(server, reader, "%s is %s there and not set here".formatted(name, value));
    }
  }

  @Test
  void servesOnlyAReaderThatProvesTheSecret() throws Exception {
    try (PeerProcess server = PeerProcess.with().secret("right").start("server");
        PeerProcess wrong = PeerProcess.with().secret("wrong").start("wrong", server);
        PeerProcess without = PeerProcess.with().start("without", server);
        PeerProcess right = PeerProcess.with().secret("right").start("right", server, without)) {
      assertThat(wrong.fetch(server, Blocks.FEW)).startsWith("REFUSED").contains("secret");
      assertThat(without.fetch(server, Blocks.FEW)).startsWith("REFUSED").contains("secret");
      assertThat(server.counter(Counter.RENDEZVOUS_BYTES_SENT)).isZero();

      right.fetchAll(server);

      assertThat(right.fetch(without, Blocks.FEW)).startsWith("REFUSED").contains("secret");
      server.finish();
    }
  }

  @Test
  void connectsBothWaysAtOnce() throws Exception {
    ExecutorService other = Executors.newSingleThreadExecutor();
    try (PeerProcess left = PeerProcess.with("memory=8m").launch();
        PeerProcess right = PeerProcess.with("memory=8m").launch()) {
      for (int round = 0; round < 5; round++) {
        assertThat(List.of(left.start("left"), right.start("right"))).containsOnly(DONE);
        left.meet(right);
        right.meet(left);

        Future<String> leftward = other.submit(() -> right.fetch(left, Blocks.FEW));
        left.fetchAll(right);

        assertThat(leftward.get()).isEqualTo(DONE);
        for (PeerProcess peer : List.of(left, right)) {
          assertThat(peer.counter(Counter.CONNECTIONS_FAILED)).isZero();
          peer.awaitFullPool();
        }
        left.closeTransport();
        right.closeTransport();
      }
    } finally {
      other.shutdown();
    }
  }

  private static void assertRefused(PeerProcess server, PeerProcess reader, String difference)
      throws Exception {
    assertThat(reader.fetch(server, Blocks.FEW)).startsWith("MISMATCH").contains(difference);
    // A dialling worker would have a port too.
    assertThat(reader.ports()).hasSize(1);
    assertThat(server.counter(Counter.HANDSHAKES_REFUSED)).isZero();
    reader.finish();
    server.finish();
  }

  private static PeerOptions withUcx(String version) {
    return PeerProcess.with("home=" + (version.equals("system") ? "" : Versions.home(version)));
  }

  private static String version(PeerProcess peer) {
    return requireNonNull(peer.descriptor().digest().entries().get("the UCX version"));
  }
}
