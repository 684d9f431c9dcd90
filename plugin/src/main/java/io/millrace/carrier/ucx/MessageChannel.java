package io.millrace.carrier.ucx;

import io.millrace.carrier.Completion;
import io.millrace.carrier.LoopContext;
import io.millrace.carrier.PeerWork;
import io.millrace.carrier.Session;
import io.millrace.carrier.StallTimer;
import io.millrace.config.Settings;
import io.millrace.memory.Window;
import io.millrace.metrics.Counter;
import io.millrace.wire.Bytes;
import io.millrace.wire.Cause;
import io.millrace.wire.Decoder;
import io.millrace.wire.Encoder;
import io.millrace.wire.Header;
import io.millrace.wire.Limits;
import io.millrace.wire.Message;
import io.millrace.wire.Message.Failure;
import io.millrace.wire.MessageType;
import io.millrace.wire.ProtocolException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Messages over one link: their encoding, their buffers and their deadline. */
final class MessageChannel implements Link.Listener {

  /** So that a frozen peer pins few control windows. */
  private static final int MAX_SENDING = 2;

  /** The time that a Goodbye gets to leave before its link is closed. */
  private static final Duration LINGER = Duration.ofMillis(100);

  /** Connecting counts as the first operation, so that it has a deadline too. */
  private static final long CONNECTING = 0;

  /** The connection or session above a channel. What it throws closes the channel. */
  interface Owner {
    default void onUp() {}

    void onMessage(long requestId, Message message) throws ProtocolException;

    void onData(long requestId, Offer offer) throws ProtocolException;

    void onRetire();

    /** Called once, whoever closed the channel. */
    void onClosed(Failure why);
  }

  private record Outgoing(long requestId, Message message) {}

  private record Incoming(MessageType type, long requestId, Offer offer) {}

  private final UcxSide side;
  private final LoopContext context;
  private final Owner owner;
  private final Link link;
  private final Queue<Outgoing> outbox = new ArrayDeque<>();
  private final Queue<Incoming> inbox = new ArrayDeque<>();
  private final Set<Long> operations = new LinkedHashSet<>(List.of(CONNECTING));
  private final StallTimer silence = new StallTimer();
  // One object each, so that a pool queues this channel once.
  private final Runnable sendMore = this::sendQueued;
  private final Runnable receiveMore = this::receiveQueued;
  private @Nullable Integer peerNumber;
  private long lastOperation;
  private int sending;
  private boolean receiving;
  private boolean closed;

  MessageChannel(UcxSide side, Dialer dialer, Bytes address, Owner owner) throws IOException {
    this.side = side;
    this.context = side.context();
    this.owner = owner;
    this.link = dialer.connect(address, this);
  }

  Link link() {
    return link;
  }

  /** The messages that are queued or under way. */
  int backlog() {
    return outbox.size() + inbox.size() + operations.size();
  }

  void send(long requestId, Message message) {
    if (!closed) {
      outbox.add(new Outgoing(requestId, message));
      sendQueued();
    }
  }

  void sendData(long requestId, Window window, int length, Completion done) {
    start(
        done,
        tracked ->
            link.send(
                header(MessageType.DATA, requestId),
                window,
                length,
                Link.Mode.RENDEZVOUS,
                tracked));
  }

  void receive(Offer offer, Window window, Completion done) {
    start(done, tracked -> offer.receive(window, tracked));
  }

  /** A send or a receive has a deadline too, or a frozen peer would pin its window for ever. */
  void checkDeadline() {
    if (silence.measure(operations, context.now()) >= context.timeout()) {
      close(
          new Failure(
              Cause.TIMED_OUT,
              "a transfer stood still for " + StallTimer.inWords(context.timeout())));
    }
  }

  /** Says goodbye where it can, and closes. */
  void close(Failure why) {
    if (closed) {
      return;
    }
    context.loop().schedule(LINGER, link::close);
    Window window = side.windows().controlOut().acquire(() -> {});
    if (window != null) {
      transmit(new Outgoing(0, new Message.Goodbye(why)), window, sent -> window.release());
    }
    end(why);
  }

  void guard(PeerWork step) {
    step.runOr(this::close, context.metrics());
  }

  @Override
  public void onUp() {
    operations.remove(CONNECTING);
    guard(owner::onUp);
    sendQueued();
  }

  @Override
  public void onEager(Header header, ByteBuffer body) {
    guard(
        () -> {
          if (accepts(header)) {
            context.metrics().increment(Counter.CONTROL_EAGER_RECEIVED);
            dispatch(header.messageType(), header.requestId(), body);
          }
        });
  }

  @Override
  public void onRendezvous(Header header, Offer offer) {
    guard(
        () -> {
          if (!accepts(header)) {
            offer.decline();
          } else if (header.is(MessageType.DATA)) {
            owner.onData(header.requestId(), offer);
          } else if (offer.length() > Limits.CONTROL_BYTES
              || inbox.size() >= Session.MOST_OUTSTANDING) {
            throw new ProtocolException(
                "a control message of %d bytes behind %d others, where the limits are %d and %d"
                    .formatted(
                        offer.length(),
                        inbox.size(),
                        Limits.CONTROL_BYTES,
                        Session.MOST_OUTSTANDING));
          } else {
            inbox.add(new Incoming(header.messageType(), header.requestId(), offer));
            receiveQueued();
          }
        });
  }

  @Override
  public void onBroken(String reason) {
    link.close();
    end(new Failure(Cause.CONNECTION_LOST, "the connection was lost: " + reason));
  }

  @Override
  public void onRetire() {
    owner.onRetire();
  }

  private boolean accepts(Header header) {
    if (peerNumber == null) {
      peerNumber = header.executor();
    }
    if (peerNumber != header.executor()) {
      context.metrics().increment(Counter.REPLIES_STALE);
      return false;
    }
    return !closed;
  }

  private void dispatch(MessageType type, long requestId, ByteBuffer body)
      throws ProtocolException {
    context.metrics().add(Counter.CONTROL_BYTES_RECEIVED, body.remaining());
    Message message = Decoder.read(type, body);
    if (message instanceof Message.Goodbye goodbye) {
      link.close();
      // What the peer cancelled is a lost connection here.
      Cause cause =
          goodbye.why().cause() == Cause.CANCELLED ? Cause.CONNECTION_LOST : goodbye.why().cause();
      end(new Failure(cause, "it closed the connection: " + goodbye.why().reason()));
    } else {
      owner.onMessage(requestId, message);
    }
  }

  private void sendQueued() {
    // Only once the link is up, or unreachable peers would hold every control window.
    while (!outbox.isEmpty() && sending < MAX_SENDING && !operations.contains(CONNECTING)) {
      Window window = side.windows().controlOut().acquire(sendMore);
      if (window == null) {
        return;
      }
      sending++;
      transmit(
          outbox.remove(),
          window,
          sent -> {
            sending--;
            window.release();
            sendQueued();
          });
    }
  }

  private void transmit(Outgoing outgoing, Window window, Completion done) {
    MessageType type = outgoing.message().type();
    start(
        done,
        tracked -> {
          ByteBuffer body = window.bytes();
          Encoder.write(outgoing.message(), body);
          link.send(
              header(type, outgoing.requestId()), window, body.position(), mode(type), tracked);
        });
  }

  private Link.Mode mode(MessageType type) {
    // The receiver of these two has no link, yet or any more, on which to take a rendezvous.
    if (type == MessageType.HELLO || type == MessageType.GOODBYE) {
      return Link.Mode.EAGER;
    }
    return context.settings().get(Settings.FORCE_RENDEZVOUS)
        ? Link.Mode.RENDEZVOUS
        : Link.Mode.AUTO;
  }

  private void receiveQueued() {
    Window window =
        inbox.isEmpty() || receiving ? null : side.windows().controlIn().acquire(receiveMore);
    if (window != null) {
      receiving = true;
      Incoming next = inbox.remove();
      receive(next.offer(), window, received -> onReceived(next, window, received));
    }
  }

  private void onReceived(Incoming incoming, Window window, boolean received) {
    if (received && !closed) {
      context.metrics().increment(Counter.CONTROL_RENDEZVOUS_RECEIVED);
      ByteBuffer body = window.bytes().limit((int) incoming.offer().length());
      guard(() -> dispatch(incoming.type(), incoming.requestId(), body));
    }
    receiving = false;
    window.release();
    receiveQueued();
  }

  /**
   * Starts an operation under the deadline. It always completes; if it fails, so does the channel.
   */
  private void start(Completion done, Consumer<Completion> call) {
    long operation = ++lastOperation;
    Completion tracked =
        succeeded -> {
          operations.remove(operation);
          if (!succeeded) {
            guard(() -> onBroken("a transfer failed"));
          }
          guard(() -> done.onComplete(succeeded));
        };
    operations.add(operation);
    try {
      call.accept(tracked);
    } catch (RuntimeException | Error e) {
      context
          .loop()
          .execute(
              () -> {
                close(PeerWork.unexpected(e));
                tracked.onComplete(false);
              });
    }
  }

  private Header header(MessageType type, long requestId) {
    return Header.of(type, side.self().number(), requestId);
  }

  private void end(Failure why) {
    if (!closed) {
      closed = true;
      outbox.clear();
      // Closing the link declines these offers.
      inbox.clear();
      owner.onClosed(why);
    }
  }
}
