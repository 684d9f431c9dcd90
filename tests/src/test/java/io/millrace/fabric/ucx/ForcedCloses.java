package io.millrace.fabric.ucx;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fabric.Dialer;
import io.millrace.fabric.Link;
import io.millrace.fabric.Offer;
import io.millrace.memory.Arena;
import io.millrace.memory.Budget;
import io.millrace.memory.Window;
import io.millrace.testing.Await;
import io.millrace.testing.Loopback;
import io.millrace.testing.Sockets;
import io.millrace.wire.Bytes;
import io.millrace.wire.Header;
import io.millrace.wire.Limits;
import io.millrace.wire.MessageType;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Closes one end of a link at each step of a rendezvous, reuses its window, and lets the other end
 * go on. One thread drives both ends, so an end is frozen for as long as it is not driven.
 */
final class ForcedCloses {
  private static final int WINDOW = 1 << 20;
  private static final byte SENT = 1;
  private static final byte REUSED = 2;
  private static final int STEPS = 6;

  /** One end of a link. */
  private static final class End implements Link.Listener {
    final UcxFabric fabric;
    final Window window;
    @Nullable Link link;
    @Nullable Offer offer;
    @Nullable Boolean succeeded;

    End(UcxFabric fabric, Window window) {
      this.fabric = fabric;
      this.window = window;
    }

    Link link() {
      return requireNonNull(link);
    }

    void complete(boolean outcome) {
      assertThat(succeeded).as("an earlier completion").isNull();
      succeeded = outcome;
    }

    /** The operation must complete although the other end stays frozen. */
    void closeAndReuse() {
      link().close();
      drive("the operation completes", () -> succeeded != null, fabric);
      window.bytes().put(filled(REUSED));
    }

    @Override
    public void onEager(Header header, ByteBuffer body) {}

    @Override
    public void onRendezvous(Header header, Offer offered) {
      offer = offered;
    }

    @Override
    public void onBroken(String reason) {}

    @Override
    public void onRetire() {}
  }

  private ForcedCloses() {}

  public static void main(String[] overrides) throws IOException {
    Arena arena = new Arena(ByteBuffer.allocateDirect(16 * WINDOW), WINDOW, Limits.CONTROL_BYTES);
    UcxContext context =
        new UcxContext(Loopback.settings(overrides), InetAddress.getLoopbackAddress(), arena);
    for (int steps = 0; steps < STEPS; steps++) {
      for (boolean readerCloses : new boolean[] {true, false}) {
        End server = new End(new UcxFabric(context), take(arena.serving()));
        End reader = new End(new UcxFabric(context), take(arena.fetching()));
        offer(server, reader);
        interrupt(server, reader, steps, readerCloses);
        for (End end : List.of(server, reader)) {
          end.fabric.close();
          assertThat(end.succeeded).as("the completion").isNotNull();
          end.window.release();
        }
      }
    }
    context.close();
    assertThat(Sockets.listeningPorts()).as("the ports of open workers").isEmpty();
  }

  private static void offer(End server, End reader) throws IOException {
    UcxPort port = server.fabric.openPort();
    // As a port, the reader's worker outlives its link, as it does when it has other links.
    Bytes readerAddress = reader.fabric.openPort().address();
    List<Dialer> greeted = new ArrayList<>();
    port.listen((header, body, back) -> greeted.add(back));
    reader.link = reader.fabric.connect(port.address(), reader);
    reader.link().send(header(MessageType.HELLO), reader.window, 1, Link.Mode.EAGER, sent -> {});
    drive("the greeting arrives", () -> !greeted.isEmpty(), server.fabric, reader.fabric);
    server.link = greeted.get(0).connect(readerAddress, server);
    server.window.bytes().put(filled(SENT));
    reader.window.bytes().put(filled((byte) 0));
    server
        .link()
        .send(
            header(MessageType.DATA),
            server.window,
            WINDOW,
            Link.Mode.RENDEZVOUS,
            server::complete);
    drive("the offer arrives", () -> reader.offer != null, server.fabric, reader.fabric);
  }

  private static void interrupt(End server, End reader, int steps, boolean readerCloses) {
    Runnable receive = () -> requireNonNull(reader.offer).receive(reader.window, reader::complete);
    boolean receivesLate = !readerCloses && steps == 0;
    if (!receivesLate) {
      receive.run();
    }
    for (int step = 1; step < steps; step++) {
      (step % 2 == 1 ? server : reader).fabric.progress();
    }
    (readerCloses ? reader : server).closeAndReuse();
    if (receivesLate) {
      receive.run();
    }
    for (int turn = 0; turn < 30; turn++) {
      boolean served = server.fabric.progress();
      if (!reader.fabric.progress() && !served) {
        reader.fabric.await(1);
      }
    }
    if (readerCloses) {
      assertThat(reader.window.bytes().mismatch(filled(REUSED)))
          .as("where late data landed, after %d steps", steps)
          .isEqualTo(-1);
    } else if (Boolean.TRUE.equals(reader.succeeded)) {
      assertThat(reader.window.bytes().mismatch(filled(SENT)))
          .as("where a reused window was read, after %d steps", steps)
          .isEqualTo(-1);
    }
  }

  private static void drive(String what, BooleanSupplier condition, UcxFabric... fabrics) {
    Await.until(
        what,
        () -> {
          for (int turn = 0; turn < 100 && !condition.getAsBoolean(); turn++) {
            Stream.of(fabrics).forEach(UcxFabric::progress);
          }
          return condition.getAsBoolean();
        });
  }

  private static Window take(Budget budget) {
    return requireNonNull(budget.data().acquire(() -> {}));
  }

  private static Header header(MessageType type) {
    return Header.of(type, 0, 0);
  }

  private static ByteBuffer filled(byte value) {
    byte[] bytes = new byte[WINDOW];
    Arrays.fill(bytes, value);
    return ByteBuffer.wrap(bytes);
  }
}
