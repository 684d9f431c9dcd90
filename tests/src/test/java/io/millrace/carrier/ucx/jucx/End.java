package io.millrace.carrier.ucx.jucx;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.carrier.Completion;
import io.millrace.carrier.ucx.Dialer;
import io.millrace.carrier.ucx.Link;
import io.millrace.carrier.ucx.Offer;
import io.millrace.memory.Budget;
import io.millrace.memory.Window;
import io.millrace.testing.Await;
import io.millrace.wire.Header;
import io.millrace.wire.MessageType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One end of a link, with one rendezvous. It is frozen for as long as the test does not step it.
 */
final class End implements Link.Listener, AutoCloseable {
  static final int WINDOW = 1 << 20;
  static final byte SENT = 1;
  static final byte REUSED = 2;

  private final UcxFabric fabric;
  private final UcxPort port;
  private final Window window;
  private @Nullable Link link;
  private @Nullable Offer offer;
  private @Nullable Boolean succeeded;
  private boolean started;
  private boolean broken;
  private boolean closed;

  End(UcxContext context, Budget budget) throws IOException {
    fabric = new UcxFabric(context);
    // As a port, a reader's worker outlives its link, as it does when it has other links.
    port = fabric.openPort();
    window = requireNonNull(budget.data().acquire(() -> {}));
    window.bytes().put(filled((byte) 0));
  }

  static void drive(String what, BooleanSupplier condition, End... ends) {
    Await.until(
        what,
        () -> {
          for (int turn = 0; turn < 10 && !condition.getAsBoolean(); turn++) {
            Stream.of(ends).forEach(End::step);
          }
          return condition.getAsBoolean();
        });
  }

  /** Lets a reader connect, and offers it a window. */
  void offerTo(End reader) throws IOException {
    List<Dialer> greeted = new ArrayList<>();
    port.listen((header, body, back) -> greeted.add(back));
    reader.link = reader.fabric.connect(port.address(), reader);
    reader.sendEager(1, sent -> {});
    drive("the greeting arrives", () -> !greeted.isEmpty(), this, reader);
    link = greeted.get(0).connect(reader.link.localAddress(), this);
    window.bytes().put(filled(SENT));
    started = true;
    link.send(
        Header.of(MessageType.DATA, 0, 0), window, WINDOW, Link.Mode.RENDEZVOUS, this::complete);
    drive("the offer arrives", () -> reader.offer != null, this, reader);
  }

  void receive() {
    started = true;
    requireNonNull(offer).receive(window, this::complete);
  }

  void sendEager(int length, Completion done) {
    requireNonNull(link)
        .send(Header.of(MessageType.HELLO, 0, 0), window, length, Link.Mode.EAGER, done);
  }

  void step() {
    if (!fabric.progress()) {
      fabric.await(0);
    }
  }

  /** The rendezvous must complete although the other end stays frozen. */
  void closeAndReuse() {
    requireNonNull(link).close();
    drive("the rendezvous completes", () -> succeeded != null, this);
    window.bytes().put(filled(REUSED));
  }

  boolean hasSucceeded() {
    return Boolean.TRUE.equals(succeeded);
  }

  boolean isBroken() {
    return broken;
  }

  boolean holdsOnly(byte value) {
    return window.bytes().equals(filled(value));
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      fabric.close();
      assertThat(succeeded != null).as("the rendezvous has completed").isEqualTo(started);
      window.release();
    }
  }

  @Override
  public void onEager(Header header, ByteBuffer body) {}

  @Override
  public void onRendezvous(Header header, Offer offered) {
    offer = offered;
  }

  @Override
  public void onBroken(String reason) {
    broken = true;
  }

  @Override
  public void onRetire() {}

  private void complete(boolean outcome) {
    assertThat(succeeded).as("an earlier completion").isNull();
    succeeded = outcome;
  }

  private static ByteBuffer filled(byte value) {
    byte[] bytes = new byte[WINDOW];
    Arrays.fill(bytes, value);
    return ByteBuffer.wrap(bytes);
  }
}
