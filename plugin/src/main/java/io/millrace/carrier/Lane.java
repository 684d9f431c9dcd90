package io.millrace.carrier;

import static java.util.Objects.requireNonNull;

import io.millrace.loop.Waiters;
import io.millrace.wire.Message;
import java.time.Duration;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A connection's outstanding requests of one type, by sequence number. The lane reaches only a
 * fixed width past its oldest request, so a lost reply stops it, and the deadline finds that.
 */
final class Lane {
  private final LaneType type;
  private final TreeMap<Long, PendingRequest> pending = new TreeMap<>();
  private final StallTimer silence = new StallTimer();
  private final Waiters waiters;
  private long next;

  /** {@code worthWaking} says when those who wait for this lane have news. */
  Lane(LaneType type, Predicate<Lane> worthWaking) {
    this.type = type;
    this.waiters = new Waiters(() -> worthWaking.test(this));
  }

  Waiters waiters() {
    return waiters;
  }

  boolean hasRoom() {
    return next - oldest() < type.width();
  }

  boolean isIdle() {
    return pending.isEmpty();
  }

  /** Returns the request's sequence number. */
  long add(PendingRequest request) {
    pending.put(next, request);
    return next++;
  }

  boolean hasSent(long sequence) {
    return sequence < next;
  }

  @Nullable PendingRequest get(long sequence) {
    return pending.get(sequence);
  }

  /** Gives a request its outcome. Those who waited for room go before the request's owner. */
  void complete(long sequence, Reply reply) {
    PendingRequest request = requireNonNull(pending.remove(sequence));
    waiters.wake();
    request.complete(reply);
  }

  void failAll(Message.Failure failure) {
    while (!pending.isEmpty()) {
      complete(pending.firstKey(), new Reply.Failed(failure));
    }
    waiters.wake();
  }

  long silence(long now) {
    return silence.measure(pending.keySet(), now);
  }

  PeerState.LaneState state(long now) {
    return new PeerState.LaneState(
        type,
        oldest(),
        next,
        pending.size(),
        waiters.size(),
        Duration.ofNanos(isIdle() ? 0 : now - pending.firstEntry().getValue().sentAt()));
  }

  private long oldest() {
    return pending.isEmpty() ? next : pending.firstKey();
  }
}
