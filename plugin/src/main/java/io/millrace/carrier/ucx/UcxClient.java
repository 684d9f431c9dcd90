package io.millrace.carrier.ucx;

import static java.util.Objects.requireNonNull;

import io.millrace.carrier.Client;
import io.millrace.carrier.LaneType;
import io.millrace.carrier.PendingRequest;
import io.millrace.carrier.Requests;
import io.millrace.membership.Descriptor;
import io.millrace.memory.Payload;
import io.millrace.memory.Window;
import io.millrace.memory.WindowPool;
import io.millrace.metrics.Counter;
import io.millrace.wire.Message;
import io.millrace.wire.Message.Failure;
import io.millrace.wire.ProtocolException;
import io.millrace.wire.RequestId;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A client over UCX: the handshake, and then a rendezvous into a window for each reply. */
final class UcxClient implements Client, MessageChannel.Owner {
  private record Offered(RequestId id, PendingRequest request, Offer offer) {}

  private final Requests requests;
  private final Listener listener;
  private final MessageChannel channel;
  private final UcxSide side;
  private final WindowPool pool;
  private final Descriptor server;
  private final Queue<Offered> offered = new ArrayDeque<>();
  private final int mostUnderWay;
  // One object, so that the pool queues this client once.
  private final Runnable takeMore;
  private @Nullable ClientHandshake handshake;
  private @Nullable Long busyAt;
  private int bytesUnderWay;
  private boolean welcomed;

  UcxClient(UcxSide side, Dialer dialer, Descriptor server, Requests requests, Listener listener)
      throws IOException {
    this.side = side;
    this.pool = side.windows().data();
    this.server = server;
    this.requests = requests;
    this.listener = listener;
    this.mostUnderWay = pool.windowSize() * LaneType.TRANSFER.width() / 2;
    this.channel = new MessageChannel(side, dialer, server.addressBytes(), this);
    this.takeMore = () -> channel.guard(this::takeOffers);
  }

  /** Only now is it settled which of our addresses the server must dial back. */
  @Override
  public void onUp() {
    handshake = new ClientHandshake(side, server, channel.link().localAddress());
    channel.send(0, handshake.hello());
  }

  @Override
  public void send(RequestId id, Message.Request request) {
    channel.send(id.pack(), request);
  }

  @Override
  public Set<String> transports() {
    return channel.link().transports();
  }

  @Override
  public boolean isWorthWaitingFor() {
    return busyAt != null && side.context().now() - busyAt < side.context().timeout();
  }

  @Override
  public void tick() {
    channel.checkDeadline();
  }

  @Override
  public void close(Failure why) {
    channel.close(why);
  }

  @Override
  public void onMessage(long requestId, Message message) throws ProtocolException {
    if (message instanceof Message.Busy) {
      busyAt = side.context().now();
    } else if (welcomed) {
      // A repeat of the handshake's messages does no harm.
      if (!(message instanceof Message.Challenge || message instanceof Message.Welcome)) {
        requests.onMessage(RequestId.unpack(requestId), message);
      }
    } else if (message instanceof Message.Challenge challenge) {
      channel.send(0, requireNonNull(handshake).answer(challenge));
    } else if (message instanceof Message.Welcome welcome) {
      onWelcome(welcome);
    } else {
      throw new ProtocolException("a %s before the handshake".formatted(message.type()));
    }
  }

  @Override
  public void onData(long requestId, Offer offer) throws ProtocolException {
    RequestId id = RequestId.unpack(requestId);
    PendingRequest request = requests.claim(id);
    if (request == null) {
      offer.decline();
    } else if (offer.length() > pool.windowSize()) {
      throw new ProtocolException(offer.length() + " bytes of data, which no window holds");
    } else {
      request.checkLength(offer.length());
      offered.add(new Offered(id, request, offer));
      takeOffers();
    }
  }

  @Override
  public void onRetire() {
    listener.onRetire();
  }

  @Override
  public void onClosed(Failure why) {
    // Closing the link declines these offers.
    offered.clear();
    listener.onClosed(why);
  }

  private void onWelcome(Message.Welcome welcome) {
    Failure objection = requireNonNull(handshake).objectionTo(welcome);
    if (objection != null) {
      close(objection);
    } else {
      welcomed = true;
      listener.onOpen();
    }
  }

  /**
   * A new offer travels behind all data that is under way. So some are kept in hand, or the link
   * would run empty and then stand still for a round trip.
   */
  private void takeOffers() {
    while (bytesUnderWay < mostUnderWay && !offered.isEmpty()) {
      if (offered.element().request().isSettled()) {
        Offered revoked = offered.remove();
        revoked.offer().decline();
        requests.drop(revoked.id());
      } else {
        Window window = pool.acquire(takeMore);
        if (window == null) {
          return;
        }
        receive(offered.remove(), window);
      }
    }
  }

  private void receive(Offered next, Window window) {
    int length = (int) next.offer().length();
    bytesUnderWay += length;
    channel.receive(
        next.offer(),
        window,
        received -> {
          bytesUnderWay -= length;
          // If the receive failed, the channel has closed, and the request has its outcome.
          channel.guard(
              () ->
                  requests.onData(
                      next.id(), keepable(window, length), Counter.RENDEZVOUS_BYTES_RECEIVED));
          takeOffers();
        });
  }

  /** A reader may never let go of a window, so the last quarter of them is only lent. */
  private Payload keepable(Window filled, int length) {
    Payload payload = new Payload(filled, length);
    if (pool.available() >= Math.max(1, pool.capacity() / 4)) {
      return payload;
    }
    side.context().metrics().increment(Counter.WINDOWS_COPIED);
    return payload.toHeap();
  }
}
