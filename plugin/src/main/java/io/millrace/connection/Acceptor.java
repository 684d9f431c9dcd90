package io.millrace.connection;

import io.millrace.fabric.Dialer;
import io.millrace.fabric.Port;
import io.millrace.log.Loggers;
import io.millrace.metrics.Counter;
import io.millrace.rpc.RpcNetwork;
import io.millrace.rpc.RpcService;
import io.millrace.wire.Cause;
import io.millrace.wire.Decoder;
import io.millrace.wire.Header;
import io.millrace.wire.Message;
import io.millrace.wire.Message.Failure;
import io.millrace.wire.ProtocolException;
import io.millrace.wire.RpcFormat;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;

/** Turns a server's new readers into sessions, and watches their deadlines. */
public final class Acceptor {
  private static final Logger LOG = Loggers.of(Acceptor.class);

  private final LoopContext context;
  private final Session.Handler handler;
  private final List<Session> sessions = new ArrayList<>();

  public Acceptor(LoopContext context, Session.Handler handler) {
    this.context = context;
    this.handler = handler;
    context.onEachTick(this::tick);
  }

  public void listenOn(Port port) {
    port.listen(this::onStranger);
  }

  public void listenOn(RpcNetwork network) {
    network.listen(new Callers(network.sendsFiles()));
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
      FabricSession session = new FabricSession(context, back, hello, handler);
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

  /** Brings the Netty carrier's requests onto the loop. */
  private final class Callers implements RpcService {
    private final Map<Caller, RpcSession> known = new HashMap<>();
    private final boolean sendsFiles;

    Callers(boolean sendsFiles) {
      this.sendsFiles = sendsFiles;
    }

    @Override
    public void onRequest(Caller caller, ByteBuffer bytes, Responder responder) {
      try {
        Message.Request request =
            RpcFormat.readRequest(context.self().descriptor().incarnation(), bytes);
        context
            .loop()
            .execute(() -> known.computeIfAbsent(caller, this::open).onRequest(request, responder));
      } catch (ProtocolException e) {
        context.metrics().increment(Counter.PROTOCOL_ERRORS);
        LOG.debug("Dropped {}.", e.getMessage());
        caller.close();
      }
    }

    @Override
    public void onGone(Caller caller) {
      context.loop().execute(() -> forget(caller));
    }

    private RpcSession open(Caller caller) {
      RpcSession session = new RpcSession(context, caller, sendsFiles, handler);
      sessions.add(session);
      return session;
    }

    private void forget(Caller caller) {
      RpcSession session = known.remove(caller);
      if (session != null) {
        session.close(new Failure(Cause.CONNECTION_LOST, "it has gone"));
      }
    }
  }
}
