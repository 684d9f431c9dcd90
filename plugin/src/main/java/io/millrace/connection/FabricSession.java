package io.millrace.connection;

import static java.util.Objects.requireNonNull;

import io.millrace.fabric.Completion;
import io.millrace.fabric.Dialer;
import io.millrace.fabric.Offer;
import io.millrace.log.Loggers;
import io.millrace.memory.Window;
import io.millrace.metrics.Counter;
import io.millrace.wire.Bytes;
import io.millrace.wire.Cause;
import io.millrace.wire.Message;
import io.millrace.wire.Message.Failure;
import io.millrace.wire.ProtocolException;
import java.io.IOException;
import org.slf4j.Logger;

/** A session over the fabric. No request passes it before the handshake. */
final class FabricSession extends Session {
  private static final Logger LOG = Loggers.of(FabricSession.class);

  private final LoopContext context;
  private final Message.Hello hello;
  private final Handler handler;
  private final Channel channel;
  private final long startedAt;
  private Bytes challenge = Bytes.EMPTY;
  private State state = State.GREETING;
  private int unanswered;

  FabricSession(LoopContext context, Dialer back, Message.Hello hello, Handler handler)
      throws IOException {
    this.context = context;
    this.hello = hello;
    this.handler = handler;
    this.startedAt = context.now();
    this.channel = new Channel(context, back, hello.address(), new Events());
  }

  @Override
  public String reader() {
    return hello.reader();
  }

  @Override
  public State state() {
    return state;
  }

  @Override
  public void reply(long requestId, Message message) {
    unanswered--;
    channel.send(requestId, message);
  }

  @Override
  public boolean sendsFiles() {
    return false;
  }

  /** All that the reader may ask for, since a rendezvous holds its window for a round trip. */
  @Override
  public int mostWindows() {
    return LaneType.TRANSFER.width();
  }

  @Override
  public void reply(long requestId, Window window, Packed packed, Completion done) {
    unanswered--;
    channel.sendData(
        requestId,
        window,
        packed.parts().get(0).length(),
        sent -> {
          context.metrics().add(Counter.RENDEZVOUS_BYTES_SENT, sent ? packed.blockBytes() : 0);
          done.onComplete(sent);
        });
  }

  @Override
  public int outstanding() {
    return unanswered + channel.backlog();
  }

  void start() {
    Identity self = context.self();
    if (!hello.application().equals(self.application())) {
      refuse(
          "the reader belongs to the application %s, and the server to another"
              .formatted(hello.application()));
    } else if (hello.serverIncarnation() != self.descriptor().incarnation()) {
      // To the reader this is a lost peer, which recomputing cures, unlike the other refusals.
      refuse(
          Cause.CONNECTION_LOST,
          "the address is that of an earlier incarnation, and another process has it now");
    } else if (self.secret() == null) {
      open(Bytes.EMPTY);
    } else if (hello.nonce().equals(Bytes.EMPTY)) {
      refuse("the server wants proof of a secret, and the reader has none");
    } else {
      challenge = Secret.nonce();
      channel.send(0, new Message.Challenge(challenge));
    }
  }

  @Override
  void tick() {
    channel.checkDeadline();
    if (state == State.GREETING && context.now() - startedAt >= context.timeout()) {
      close(new Failure(Cause.TIMED_OUT, "the handshake was not finished"));
    }
  }

  @Override
  void close(Failure why) {
    channel.close(why);
  }

  private void onProof(Message.Proof proof) {
    Secret secret = requireNonNull(context.self().secret());
    if (secret.prove(Secret.Role.READER, hello, challenge).equals(proof.hmac())) {
      open(secret.prove(Secret.Role.SERVER, hello, challenge));
    } else {
      refuse("the reader did not prove the application's secret");
    }
  }

  private void open(Bytes proof) {
    state = State.OPEN;
    channel.send(0, new Message.Welcome(proof));
  }

  private void refuse(String reason) {
    refuse(Cause.REFUSED, reason);
  }

  private void refuse(Cause cause, String reason) {
    context.metrics().increment(Counter.HANDSHAKES_REFUSED);
    close(new Failure(cause, reason));
  }

  private void onRequest(long requestId, Message.Request request) throws ProtocolException {
    requireRoom();
    unanswered++;
    handler.onRequest(this, requestId, request);
  }

  private final class Events implements Channel.Owner {
    @Override
    public void onMessage(long requestId, Message message) throws ProtocolException {
      if (message instanceof Message.Request request && state == State.OPEN) {
        onRequest(requestId, request);
      } else if (message instanceof Message.Proof proof && state == State.GREETING) {
        onProof(proof);
      } else if (!(message instanceof Message.Hello || message instanceof Message.Proof)) {
        // A repeat of the handshake's messages does no harm; anything else is out of place.
        throw new ProtocolException("a %s in state %s".formatted(message.type(), state));
      }
    }

    @Override
    public void onData(long requestId, Offer offer) throws ProtocolException {
      throw new ProtocolException("data that was sent to a server");
    }

    @Override
    public void onRetire() {}

    @Override
    public void onClosed(Failure why) {
      state = State.CLOSED;
      LOG.debug("Reader {}: {}.", hello.reader(), why.reason());
      handler.onClosed(FabricSession.this);
    }
  }
}
