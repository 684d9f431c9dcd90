package io.millrace.connection;

import io.millrace.fabric.Offer;
import io.millrace.memory.Window;
import io.millrace.metrics.Counter;
import io.millrace.wire.Message;
import io.millrace.wire.Message.Failure;
import io.millrace.wire.ProtocolException;
import io.millrace.wire.RequestId;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Matches one connection's replies to its requests, so that each has exactly one outcome. */
final class Requests {
  private final LoopContext context;
  private final int connection;
  private final UnaryOperator<Failure> attribute;
  private final List<Lane> lanes;
  private final Queue<Offered> offered = new ArrayDeque<>();
  private final int mostUnderWay;
  private int bytesUnderWay;

  private record Offered(RequestId id, PendingRequest request, Offer offer) {}

  /** {@code attribute} adds the peer's name to a failure that the peer sent. */
  Requests(
      LoopContext context, int connection, Predicate<Lane> worthWaking, UnaryOperator<Failure> attribute) {
    this.context = context;
    this.connection = connection;
    this.attribute = attribute;
    this.lanes = Stream.of(LaneType.values()).map(type -> new Lane(type, worthWaking)).toList();
    this.mostUnderWay = context.budget().data().windowSize() * LaneType.TRANSFER.width() / 2;
  }

  Lane lane(LaneType type) {
    return lanes.get(type.code());
  }

  /** For how long the most neglected lane has heard nothing. */
  long silence() {
    long now = context.now();
    return lanes.stream().mapToLong(lane -> lane.silence(now)).max().orElse(0);
  }

  boolean isIdle() {
    return lanes.stream().allMatch(Lane::isIdle);
  }

  List<PeerState.LaneState> state() {
    long now = context.loop().nanoTime();
    return lanes.stream().map(lane -> lane.state(now)).toList();
  }

  void wakeAll() {
    lanes.forEach(lane -> lane.waiters().wake());
  }

  void failAll(Failure why) {
    // Closing the link declines these offers.
    offered.clear();
    lanes.forEach(lane -> lane.failAll(why));
  }

  PendingRequest submit(
      Channel channel, Message.Request request, @Nullable Window window, Consumer<Reply> handler) {
    LaneType type = LaneType.of(request);
    PendingRequest pending = new PendingRequest(request, window, handler, context.loop().nanoTime());
    long id = new RequestId(connection, type.code(), lane(type).add(pending)).pack();
    channel.send(id, request);
    return pending;
  }

  void onMessage(RequestId id, Message message) throws ProtocolException {
    PendingRequest request = claim(id);
    if (request != null) {
      Reply reply = request.check(message);
      complete(
          id,
          request,
          reply instanceof Reply.Failed failed
              ? new Reply.Failed(attribute.apply(failed.failure()))
              : reply);
    }
  }

  void onData(Channel channel, RequestId id, Offer offer) throws ProtocolException {
    PendingRequest request = claim(id);
    if (request == null) {
      offer.decline();
    } else {
      offered.add(new Offered(id, request, offer));
      takeOffers(channel);
    }
  }

  /**
   * A new offer travels behind all data that is under way. So some are kept in hand, or the link
   * would run empty and then stand still for a round trip.
   */
  private void takeOffers(Channel channel) throws ProtocolException {
    while (bytesUnderWay < mostUnderWay && !offered.isEmpty()) {
      take(channel, offered.remove());
    }
  }

  private void take(Channel channel, Offered next) throws ProtocolException {
    Window window = next.request().takeWindow(next.offer().length());
    if (window == null) {
      next.offer().decline();
      lanes.get(next.id().lane()).drop(next.id().sequence());
      return;
    }
    int length = (int) next.offer().length();
    bytesUnderWay += length;
    channel.receive(
        next.offer(),
        window,
        received ->
            channel.guard(
                () -> {
                  bytesUnderWay -= length;
                  onFilled(next.id(), window, length);
                  takeOffers(channel);
                }));
  }

  private void onFilled(RequestId id, Window window, int length) throws ProtocolException {
    // If the receive failed, the channel has closed, and the request has had its outcome.
    PendingRequest request = lanes.get(id.lane()).get(id.sequence());
    Reply.Data data = null;
    try {
      data = request == null ? null : request.check(window, length);
    } finally {
      if (data == null) {
        window.release();
      }
    }
    if (request != null && data != null) {
      context.metrics().increment(Counter.WINDOWS_RECEIVED);
      context.metrics().add(Counter.RENDEZVOUS_BYTES_RECEIVED, data.bytes().remaining());
      complete(id, request, data);
    }
  }

  /** The request that a reply answers, unless the reply is stale or repeated. */
  private @Nullable PendingRequest claim(RequestId id) {
    if (id.connection() != connection
        || id.lane() >= lanes.size()
        || !lanes.get(id.lane()).hasSent(id.sequence())) {
      context.metrics().increment(Counter.REPLIES_STALE);
      return null;
    }
    PendingRequest request = lanes.get(id.lane()).get(id.sequence());
    if (request == null || !request.claimAnswer()) {
      context.metrics().increment(Counter.REPLIES_REPEATED);
      return null;
    }
    return request;
  }

  private void complete(RequestId id, PendingRequest request, Reply reply) {
    context.metrics().recordRequest(context.loop().nanoTime() - request.sentAt());
    lanes.get(id.lane()).complete(id.sequence(), reply);
  }
}
