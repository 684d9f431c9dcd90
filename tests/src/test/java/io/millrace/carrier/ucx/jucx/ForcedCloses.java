package io.millrace.carrier.ucx.jucx;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.memory.Arena;
import io.millrace.testing.Loopback;
import io.millrace.testing.Sockets;
import io.millrace.wire.Limits;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/** Closes one end of a link at the worst moments, reuses its window, and lets the other go on. */
final class ForcedCloses {
  private static final int STEPS = 6;

  private ForcedCloses() {}

  public static void main(String[] overrides) throws IOException {
    Arena arena =
        new Arena(ByteBuffer.allocateDirect(16 * End.WINDOW), End.WINDOW, Limits.CONTROL_BYTES);
    UcxContext context =
        new UcxContext(
            Loopback.settings(overrides),
            InetAddress.getLoopbackAddress(),
            /* mayUseTcp= */ true,
            arena);
    List<BiConsumer<End, End>> cases = new ArrayList<>();
    for (int steps : IntStream.range(0, STEPS).toArray()) {
      cases.add((server, reader) -> readerCloses(server, reader, steps));
      cases.add((server, reader) -> serverCloses(server, reader, steps));
    }
    cases.add(ForcedCloses::serverClosesBehindAFullQueue);
    if (context.sharedMemory() == null) {
      cases.add(ForcedCloses::readerResetsInMidSegment);
      cases.add(ForcedCloses::bothCloseInMidSegment);
    }
    if (context.sharedMemory() == null && !Loopback.usesRdma()) {
      cases.add(ForcedCloses::readerClosesWithoutAGoodbye); // It is about TCP's socket.
    }
    for (BiConsumer<End, End> next : cases) {
      try (End server = new End(context, arena.serving());
          End reader = new End(context, arena.fetching())) {
        server.offerTo(reader);
        next.accept(server, reader);
      }
    }
    context.close();
    assertThat(Sockets.listeningPorts()).as("the ports of open workers").isEmpty();
  }

  private static void readerCloses(End server, End reader, int steps) {
    reader.receive();
    takeTurns(server, reader, steps);

    reader.closeAndReuse();

    takeTurns(server, reader, 60);
    assertThat(reader.holdsOnly(End.REUSED)).as("no late data, after %d steps", steps).isTrue();
  }

  private static void serverCloses(End server, End reader, int steps) {
    if (steps > 0) {
      reader.receive();
      takeTurns(server, reader, steps - 1);
    }

    server.closeAndReuse();

    if (steps == 0) {
      reader.receive();
    }
    takeTurns(server, reader, 60);
    assertThat(!reader.hasSucceeded() || reader.holdsOnly(End.SENT))
        .as("no read of a reused window, after %d steps", steps)
        .isTrue();
  }

  private static void serverClosesBehindAFullQueue(End server, End reader) {
    AtomicInteger open = flood(server);

    server.closeAndReuse();

    End.drive("every send completes", () -> open.get() == 0, server);
    takeTurns(server, reader, 60);
  }

  private static void readerResetsInMidSegment(End server, End reader) {
    AtomicInteger open = flood(server);
    // With this to read first, the server meets the reset only as it goes on sending.
    reader.sendEager(1, sent -> {});

    reader.close();

    End.drive("every send completes", () -> open.get() == 0, server);
  }

  private static void bothCloseInMidSegment(End server, End reader) {
    reader.receive();
    flood(server);
    server.closeAndReuse();
    server.step();
    // The server's socket becomes writable, and then readable too.
    for (int step = 0; step < 60; step++) {
      reader.step();
    }

    reader.closeAndReuse();

    takeTurns(reader, server, 60);
  }

  /** UCX's own closing message, which crashes a server only by chance, would not break the link. */
  private static void readerClosesWithoutAGoodbye(End server, End reader) {
    reader.receive();

    reader.closeAndReuse();

    takeTurns(reader, server, 60);
    assertThat(server.isBroken()).as("the server has lost its socket").isTrue();
  }

  /** Sends more than a frozen reader has room for, and counts the sends that are open. */
  private static AtomicInteger flood(End server) {
    AtomicInteger open = new AtomicInteger();
    for (int i = 0; i < 30; i++) {
      open.incrementAndGet();
      server.sendEager(End.WINDOW, sent -> open.decrementAndGet());
    }
    server.step();
    assertThat(open).as("sends that wait for room").doesNotHaveValue(0);
    return open;
  }

  private static void takeTurns(End first, End second, int steps) {
    for (int step = 0; step < steps; step++) {
      (step % 2 == 0 ? first : second).step();
    }
  }
}
