package io.millrace.connection;

import io.millrace.memory.Payload;
import io.millrace.memory.Window;
import io.millrace.metrics.Counter;
import io.millrace.wire.Message;
import io.millrace.wire.Message.Failure;
import io.millrace.wire.ProtocolException;
import io.millrace.wire.RequestId;
import java.util.List;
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

  /** {@code attribute} adds the peer's name to a failure that the peer sent. */
  Requests(
      LoopContext context,
      Carrier carrier,
      int connection,
      Predicate<Lane> worthWaking,
      UnaryOperator<Failure> attribute) {
    this.context = context;
    this.connection = connection;
    this.attribute = attribute;
    this.lanes =
        Stream.of(LaneType.values())
            .map(type -> new Lane(type, type.width() * carrier.depth(), worthWaking))
            .toList();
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
    lanes.forEach(lane -> lane.failAll(why));
  }

  PendingRequest submit(
      Line line, Message.Request request, @Nullable Window window, Consumer<Reply> handler) {
    LaneType type = LaneType.of(request);
    PendingRequest pending =
        new PendingRequest(request, window, handler, context.loop().nanoTime());
    line.send(new RequestId(connection, type.code(), lane(type).add(pending)), request);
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

  /** Forgets a claimed request that was revoked. */
  void drop(RequestId id) {
    lanes.get(id.lane()).drop(id.sequence());
  }

  /** Takes over the data for a claimed request, and adds its block bytes to the counter. */
  void onData(RequestId id, Payload payload, Counter received) throws ProtocolException {
    PendingRequest request = lanes.get(id.lane()).get(id.sequence());
    Reply.Data data = null;
    try {
      data = request == null ? null : request.check(payload);
    } finally {
      if (data == null) {
        payload.release();
      }
    }
    if (request != null && data != null) {
      context.metrics().increment(Counter.WINDOWS_RECEIVED);
      context.metrics().add(received, payload.size());
      complete(id, request, data);
    }
  }

  /** The request that a reply answers, unless the reply is stale or repeated. */
  @Nullable PendingRequest claim(RequestId id) {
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
