package io.millrace.sim;

import static java.util.Objects.requireNonNull;

import io.millrace.carrier.ucx.Dialer;
import io.millrace.carrier.ucx.Link;
import io.millrace.carrier.ucx.Offer;
import io.millrace.membership.Descriptor;
import io.millrace.membership.Phase;
import io.millrace.memory.Arena;
import io.millrace.memory.Window;
import io.millrace.memory.WindowPool;
import io.millrace.transport.SimPeer;
import io.millrace.wire.Bytes;
import io.millrace.wire.Decoder;
import io.millrace.wire.Encoder;
import io.millrace.wire.Header;
import io.millrace.wire.Limits;
import io.millrace.wire.Message;
import io.millrace.wire.ProtocolException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One end of a link, played by a test that sends whatever messages it likes. */
final class ScriptedPeer implements Link.Listener {
  record Received(long requestId, Message message) {}

  final List<Received> received = new ArrayList<>();
  int offers;

  private final Cluster cluster;
  private final SimProcess process;
  private final WindowPool pool =
      new Arena(ByteBuffer.allocate(32 << 20), 128 << 10, 1024).fetching().data();
  private @Nullable Link link;

  ScriptedPeer(Cluster cluster) {
    this.cluster = cluster;
    this.process = cluster.newProcess();
  }

  void dial(SimPeer server) throws IOException {
    link = cluster.network.dialer(process).connect(server.descriptor().addressBytes(), this);
  }

  /** Poses in the directory as a server that is like {@code model}. */
  void listenAs(String name, SimPeer model) {
    Descriptor descriptor =
        new Descriptor(name, "host", 1, Header.VERSION, "AQID", model.descriptor().digest(), 0);
    cluster.driver.publish(descriptor).join();
    cluster.driver.registry().announce(name, 1, Phase.READY);
    cluster.network.listen(process, descriptor.addressBytes()).listen(this::dialBack);
  }

  void send(long requestId, Message message) {
    ByteBuffer body = ByteBuffer.allocate(Limits.CONTROL_BYTES);
    Encoder.write(message, body);
    send(Header.of(message.type(), 0, requestId), body.flip(), Link.Mode.EAGER);
  }

  void send(Header header, ByteBuffer body, Link.Mode mode) {
    Window window = requireNonNull(pool.acquire(() -> {}));
    window.bytes().put(body.slice());
    requireNonNull(link).send(header, window, body.remaining(), mode, sent -> window.release());
  }

  /** Lets the other side answer, and returns the last that it said. */
  Received last() {
    cluster.world.run(Duration.ofMillis(200));
    return received.get(received.size() - 1);
  }

  Message.Failure goodbye() {
    return ((Message.Goodbye) last().message()).why();
  }

  @Override
  public void onEager(Header header, ByteBuffer body) {
    try {
      received.add(new Received(header.requestId(), Decoder.read(header.messageType(), body)));
    } catch (ProtocolException e) {
      throw new AssertionError(e);
    }
  }

  @Override
  public void onRendezvous(Header header, Offer offer) {
    offers++;
    offer.decline();
  }

  @Override
  public void onBroken(String reason) {
    requireNonNull(link).close();
  }

  @Override
  public void onRetire() {}

  private void dialBack(Header header, ByteBuffer body, Dialer back) {
    try {
      link = back.connect(Bytes.EMPTY, this);
      onEager(header, body);
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }
}
