package io.millrace.carrier;

import io.millrace.memory.Payload;
import io.millrace.metrics.Counter;
import io.millrace.wire.Cause;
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
public final class Requests {
  /** Up to this size, a copy costs less than a large buffer that waits for its reader. */
  private static final int SMALL_BYTES = 32 * 1024;

  private static final Failure REVOKED = new Failure(Cause.CANCELLED, "it was revoked");

  private final LoopContext context;
  private final int connection;
  private final UnaryOperator<Failure> attribute;
  private final List<Lane> lanes;

  /** {@code attribute} adds the peer's name to a failure that the peer sent. */
  Requests(
      LoopContext context,
      int connection,
      Predicate<Lane> worthWaking,
      UnaryOperator<Failure> attribute) {
    this.context = context;
    this.connection = connection;
    this.attribute = attribute;
    this.lanes = Stream.of(LaneType.values()).map(type -> new Lane(type, worthWaking)).toList();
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

  PendingRequest submit(Client client, Message.Request request, Consumer<Reply> handler) {
    LaneType type = LaneType.of(request);
    PendingRequest pending = new PendingRequest(request, handler, context.loop().nanoTime());
    client.send(new RequestId(connection, type.code(), lane(type).add(pending)), request);
    return pending;
  }

  public void onMessage(RequestId id, Message message) throws ProtocolException {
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
  public void drop(RequestId id) {
    lanes.get(id.lane()).complete(id.sequence(), new Reply.Failed(REVOKED));
  }

  /** Takes over the data for a claimed request, and adds its block bytes to the counter. */
  public void onData(RequestId id, Payload payload, Counter received) throws ProtocolException {
    PendingRequest request = lanes.get(id.lane()).get(id.sequence());
    if (request == null) {
      payload.release();
      return;
    }
    Message.MetadataResponse lead;
    try {
      lead = request.takeLead(payload);
    } catch (ProtocolException | RuntimeException | Error e) {
      payload.release();
      throw e;
    }
    context.metrics().increment(Counter.WINDOWS_RECEIVED);
    context.metrics().add(received, payload.size());
    Payload kept = payload.size() > SMALL_BYTES ? payload : payload.toHeap();
    complete(id, request, new Reply.Data(kept, lead));
  }

  /** The request that a reply answers, unless the reply is stale or repeated. */
  public @Nullable PendingRequest claim(RequestId id) {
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
