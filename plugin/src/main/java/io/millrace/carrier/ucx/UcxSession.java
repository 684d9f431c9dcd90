package io.millrace.carrier.ucx;

import static java.util.Objects.requireNonNull;

import io.millrace.carrier.Completion;
import io.millrace.carrier.LoopContext;
import io.millrace.carrier.Session;
import io.millrace.log.Loggers;
import io.millrace.memory.Window;
import io.millrace.metrics.Counter;
import io.millrace.wire.Bytes;
import io.millrace.wire.Cause;
import io.millrace.wire.Message;
import io.millrace.wire.Message.Failure;
import io.millrace.wire.ProtocolException;
import java.io.IOException;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/** A session over UCX. No request passes it before the handshake. */
final class UcxSession implements Session {
  private static final Logger LOG = Loggers.of(UcxSession.class);

  private enum State {
    GREETING,
    OPEN,
    CLOSED
  }

  private final LoopContext context;
  private final Identity self;
  private final Message.Hello hello;
  private final Handler handler;
  private final MessageChannel channel;
  private final long startedAt;
  private Bytes challenge = Bytes.EMPTY;
  private State state = State.GREETING;
  private int unanswered;
  private long quietSince;

  UcxSession(UcxSide side, Dialer back, Message.Hello hello, Handler handler) throws IOException {
    this.context = side.context();
    this.self = side.self();
    this.hello = hello;
    this.handler = handler;
    this.startedAt = context.now();
    this.channel = new MessageChannel(side, back, hello.address(), new Events());
  }

  @Override
  public String reader() {
    return hello.reader();
  }

  @Override
  public void reply(long requestId, Message message) {
    unanswered--;
    channel.send(requestId, message);
  }

  @Override
  public @Nullable Executor fileSender() {
    return null;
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
    handler.onOpened(this);
    if (!hello.application().equals(self.application())) {
      refuse(
          "the reader belongs to the application %s, and the server to another"
              .formatted(hello.application()));
    } else if (hello.serverIncarnation() != context.self().incarnation()) {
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
  public void tick() {
    channel.checkDeadline();
    if (state == State.GREETING && context.now() - startedAt >= context.timeout()) {
      close(new Failure(Cause.TIMED_OUT, "the handshake was not finished"));
    }
    // So the reader can tell a slow disk from a path that drops its messages.
    if (unanswered <= 0) {
      quietSince = context.now();
    } else if (context.now() - quietSince >= context.timeout() / 4) {
      quietSince = context.now();
      channel.send(0, new Message.Busy());
    }
  }

  @Override
  public void close(Failure why) {
    channel.close(why);
  }

  private void onProof(Message.Proof proof) {
    Secret secret = requireNonNull(self.secret());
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

  private final class Events implements MessageChannel.Owner {
    @Override
    public void onMessage(long requestId, Message message) throws ProtocolException {
      if (message instanceof Message.Request request && state == State.OPEN) {
        unanswered++;
        handler.onRequest(UcxSession.this, requestId, request);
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
      handler.onClosed(UcxSession.this);
    }
  }
}
