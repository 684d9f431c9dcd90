package io.millrace.carrier.ucx;

import io.millrace.carrier.Carrier;
import io.millrace.carrier.CarrierKind;
import io.millrace.carrier.Client;
import io.millrace.carrier.LoopContext;
import io.millrace.carrier.Requests;
import io.millrace.carrier.Session;
import io.millrace.log.Loggers;
import io.millrace.loop.Loop;
import io.millrace.membership.Descriptor;
import io.millrace.memory.Arena;
import io.millrace.metrics.Counter;
import io.millrace.wire.Decoder;
import io.millrace.wire.Header;
import io.millrace.wire.Message;
import io.millrace.wire.ProtocolException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.function.Consumer;
import org.slf4j.Logger;

/** Dials servers over the fabric, and turns the readers that dial this peer into sessions. */
public final class UcxCarrier implements Carrier {
  private static final Logger LOG = Loggers.of(UcxCarrier.class);

  private final Identity self;
  private final Arena arena;
  private final Port port;
  private final Dialer dialer;
  private final Consumer<String> onLost;

  /** {@code onLost} hears once, with the cause, that the port takes no more connections. */
  public UcxCarrier(Identity self, Arena arena, Port port, Dialer dialer, Consumer<String> onLost) {
    this.self = self;
    this.arena = arena;
    this.port = port;
    this.dialer = dialer;
    this.onLost = onLost;
  }

  @Override
  public CarrierKind kind() {
    return CarrierKind.UCX;
  }

  @Override
  public boolean sendsFiles() {
    return false;
  }

  @Override
  public void serve(LoopContext context, Session.Handler handler) {
    UcxSide side = new UcxSide(context, self, arena.serving());
    port.listen((header, body, back) -> onStranger(side, handler, header, body, back));
    watchPort(context.loop());
  }

  @Override
  public Client dial(
      LoopContext context, Descriptor server, Requests requests, Client.Listener listener)
      throws IOException {
    UcxSide side = new UcxSide(context, self, arena.fetching());
    return new UcxClient(side, dialer, server, requests, listener);
  }

  private static void onStranger(
      UcxSide side, Session.Handler handler, Header header, ByteBuffer body, Dialer back) {
    LoopContext context = side.context();
    try {
      if (!(Decoder.read(header.messageType(), body) instanceof Message.Hello hello)) {
        throw new ProtocolException("a %s before the handshake".formatted(header.messageType()));
      }
      // Not even a refusal goes to a peer that differs: dialling it could crash either side.
      if (hello.digest().equals(context.self().digest().fingerprint())) {
        new UcxSession(side, back, hello, handler).start();
      } else {
        context.metrics().increment(Counter.HANDSHAKES_REFUSED);
      }
    } catch (ProtocolException e) {
      context.metrics().increment(Counter.PROTOCOL_ERRORS);
      LOG.debug("Dropped {}.", e.getMessage());
    } catch (IOException e) {
      LOG.info("Could not answer a reader: {}.", e.getMessage());
    }
  }

  private void watchPort(Loop loop) {
    if (port.accepts()) {
      loop.schedule(Duration.ofSeconds(1), () -> watchPort(loop));
    } else {
      onLost.accept(
          "UCX has stopped listening, as it does when a connection comes while no file can be"
              + " opened. Raise the limit on open files (ulimit -n).");
    }
  }
}
