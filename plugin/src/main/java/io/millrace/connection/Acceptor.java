package io.millrace.connection;

import io.millrace.fabric.Dialer;
import io.millrace.fabric.Port;
import io.millrace.log.Loggers;
import io.millrace.metrics.Counter;
import io.millrace.wire.Decoder;
import io.millrace.wire.Header;
import io.millrace.wire.Message;
import io.millrace.wire.Message.Failure;
import io.millrace.wire.ProtocolException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;

/** Turns Hellos at a server's port into sessions, and watches their deadlines. */
public final class Acceptor {
  private static final Logger LOG = Loggers.of(Acceptor.class);

  private final LoopContext context;
  private final Session.Handler handler;
  private final List<Session> sessions = new ArrayList<>();

  public Acceptor(LoopContext context, Port port, Session.Handler handler) {
    this.context = context;
    this.handler = handler;
    port.listen(this::onStranger);
    context.onEachTick(this::tick);
  }

  /** The sessions that have not closed. */
  public List<Session> sessions() {
    return sessions.stream().filter(session -> session.state() != Session.State.CLOSED).toList();
  }

  public void closeAll(Failure why) {
    sessions().forEach(session -> session.close(why));
  }

  private void onStranger(Header header, ByteBuffer body, Dialer back) {
    try {
      if (!(Decoder.read(header.messageType(), body) instanceof Message.Hello hello)) {
        throw new ProtocolException("a %s before the handshake".formatted(header.messageType()));
      }
      // Not even a refusal goes to a peer that differs: dialling it could crash either side.
      if (!hello.digest().equals(context.self().descriptor().digest().fingerprint())) {
        context.metrics().increment(Counter.HANDSHAKES_REFUSED);
        return;
      }
      Session session = new Session(context, back, hello, handler);
      sessions.add(session);
      session.start();
    } catch (ProtocolException e) {
      context.metrics().increment(Counter.PROTOCOL_ERRORS);
      LOG.debug("Dropped {}.", e.getMessage());
    } catch (IOException e) {
      LOG.info("Could not answer a reader: {}.", e.getMessage());
    }
  }

  private void tick() {
    sessions.removeIf(session -> session.state() == Session.State.CLOSED);
    sessions.forEach(Session::tick);
  }
}
