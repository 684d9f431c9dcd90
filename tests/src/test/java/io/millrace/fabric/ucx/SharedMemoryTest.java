package io.millrace.fabric.ucx;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.testing.Await;
import io.millrace.testing.Blocks;
import io.millrace.testing.Host;
import io.millrace.testing.PeerOptions;
import io.millrace.testing.PeerProcess;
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
      Await.until("no worker dials", () -> reader.ports().size() == 1);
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

  @Test
  void reachesAPeerInAnotherPidNamespace() throws Exception {
    try (Host host = new Host()) {
      PeerOptions contained =
          sharing()
              .on(host, "127.0.0.1")
              .under("unshare", "--pid", "--fork", "--kill-child", "--mount-proc");
      try (PeerProcess server = contained.start("server");
          PeerProcess reader = contained.start("reader", server)) {
        reader.fetchAll(server);
        reader.finish();
        server.finish();
      }
    }
  }

  private static PeerOptions sharing() {
    return PeerProcess.with("sharedMemory=true", "timeout=2s");
  }
}
