package io.millrace.carrier;

import static java.util.Objects.requireNonNull;

import io.millrace.config.Settings;
import io.millrace.log.Loggers;
import io.millrace.membership.Descriptor;
import io.millrace.membership.DirectoryCache;
import io.millrace.membership.Health;
import io.millrace.membership.Listing;
import io.millrace.wire.Cause;
import io.millrace.wire.Message;
import io.millrace.wire.Message.Failure;
import java.io.IOException;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/** One attempt to reach one peer, and then the requests to it. It is never reopened. */
public final class Connection {
  private static final Logger LOG = Loggers.of(Connection.class);

  /** A connection only moves down this list, and may close from anywhere. */
  public enum State {
    LOOKING_UP,
    GREETING,
    OPEN,
    /** It takes no more requests, and closes when the last has its reply. */
    RETIRING,
    CLOSED
  }

  private final LoopContext context;
  private final Carrier carrier;
  private final DirectoryCache cache;
  private final Patience patience;
  private final Consumer<Listing> onCached = this::onCachedListing;
  private final String name;
  private final Requests requests;
  private final HealthProbe probe;
  private final long startedAt;
  private State state = State.LOOKING_UP;
  private @Nullable BackOff backOff;
  private @Nullable Failure failure;
  private @Nullable Descriptor peer;
  private @Nullable Client client;
  private boolean trustCache;
  private boolean stallReported;
  private boolean suspected;
  private boolean departed;
  private long usedAt;

  /** {@code backOff} holds the failures that came before this attempt. */
  Connection(
      LoopContext context,
      Carrier carrier,
      DirectoryCache cache,
      Patience patience,
      String name,
      int serial,
      @Nullable BackOff backOff) {
    this.context = context;
    this.carrier = carrier;
    this.patience = patience;
    this.cache = cache;
    this.name = name;
    this.backOff = backOff;
    this.trustCache = backOff == null || !backOff.doubtsListing();
    this.startedAt = context.now();
    this.requests = new Requests(context, serial, this::hasNewsFor, this::attribute);
    this.probe = new HealthProbe(context, cache.directory(), name, this::onListing);
  }

  /** Why requests cannot be made now, or null if they can or soon may. */
  public @Nullable Failure failure() {
    return failure;
  }

  /** Whether a request may be submitted now. If not, {@code retry} runs when there is news. */
  public boolean hasRoom(LaneType type, Runnable retry) {
    Lane lane = requests.lane(type);
    boolean room = state == State.OPEN && lane.hasRoom();
    if (!room) {
      lane.waiters().add(retry);
    }
    return room;
  }

  /** Sends a request for which there is room. */
  public PendingRequest submit(Message.Request request, Consumer<Reply> handler) {
    usedAt = context.now();
    return requests.submit(requireNonNull(client), request, handler);
  }

  /** The peer's incarnation, once there has been room. */
  public long incarnation() {
    return requireNonNull(peer).incarnation();
  }

  /** Puts the peer's name in front of a reason. */
  public Failure attribute(Failure why) {
    String who = peer == null ? name : name + " on " + peer.host();
    return new Failure(
        why.cause(),
        why.position(),
        "Peer %s, over %s: %s".formatted(who, carrier.kind().words(), why.reason()));
  }

  void start() {
    checkPatience(0);
    if (trustCache) {
      cache.await(name, onCached);
    } else {
      probe.ask(0);
    }
  }

  /** This peer's failures, up to and including this connection's own. */
  @Nullable BackOff backOff() {
    return backOff;
  }

  public Carrier carrier() {
    return carrier;
  }

  boolean isOpen() {
    return state == State.OPEN;
  }

  boolean isClosed() {
    return state == State.CLOSED;
  }

  PeerState snapshot() {
    return new PeerState(
        name,
        carrier.kind(),
        state,
        client == null ? Set.of() : client.transports(),
        requests.state());
  }

  void tick() {
    switch (state) {
      case LOOKING_UP, GREETING -> checkAttempt();
      case OPEN, RETIRING -> checkRequests();
      case CLOSED -> {}
    }
    if (client != null) {
      client.tick();
    }
  }

  void close(Failure why) {
    if (client == null) {
      onClosed(why);
    } else {
      client.close(why);
    }
  }

  private boolean hasNewsFor(Lane lane) {
    return failure != null || (state == State.OPEN && lane.hasRoom());
  }

  private void checkAttempt() {
    long waited = context.now() - startedAt;
    if (waited >= context.timeout()) {
      String limit = StallTimer.inWords(context.timeout());
      close(
          state == State.LOOKING_UP
              ? new Failure(
                  Cause.PEER_NOT_READY, "the directory did not list it as ready within " + limit)
              : new Failure(Cause.TIMED_OUT, "it did not answer the handshake within " + limit));
      return;
    }
    checkPatience(waited);
    if (state == State.GREETING) {
      probeIfSuspect(waited);
    } else if (state == State.LOOKING_UP && !trustCache) {
      probe.ask(0);
    }
  }

  private void checkPatience(long waited) {
    if (backOff != null && failure == null && waited >= backOff.patience()) {
      failure = backOff.last();
      requests.wakeAll();
    }
  }

  private void checkRequests() {
    long silence = requests.silence();
    long limit = context.timeout();
    // A peer that leaves finishes its requests within the timeout.
    if (!departed && requireNonNull(client).isWorthWaitingFor()) {
      limit = Math.max(limit, patience.forBusyPeer().toNanos());
    }
    if (silence >= limit) {
      close(new Failure(Cause.TIMED_OUT, "it did not answer for " + StallTimer.inWords(limit)));
    } else if (state == State.RETIRING && requests.isIdle()) {
      close(new Failure(Cause.CANCELLED, "the reader is moving to another worker"));
    } else if (isUnused()) {
      state = State.RETIRING;
      close(new Failure(Cause.CANCELLED, "the reader has not needed it for a while"));
    } else {
      boolean stalled = probeIfSuspect(silence);
      if (stalled && !stallReported) {
        LOG.warn(
            "A request has stalled for {}; connection {}", StallTimer.inWords(silence), snapshot());
      }
      stallReported = stalled;
    }
  }

  private boolean probeIfSuspect(long silence) {
    long suspectAfter = context.settings().get(Settings.SUSPECT_AFTER).toNanos();
    suspected = silence >= suspectAfter;
    if (suspected) {
      // With a fallback, the verdict that ends the wait is at most one heartbeat away.
      probe.ask(patience.waitsForSuspect() ? suspectAfter : suspectAfter / 3);
    }
    return suspected;
  }

  /** Links over shared memory stay: they are few, and UCX's network would take their place. */
  private boolean isUnused() {
    return context.now() - usedAt >= context.settings().get(Settings.IDLE_TIMEOUT).toNanos()
        && requests.isIdle()
        && requireNonNull(client).transports().stream().noneMatch(each -> each.endsWith("/memory"));
  }

  private void onCachedListing(Listing listing) {
    // The cache hears nothing of health, so a bad one may be long past.
    trustCache = !(listing instanceof Listing.Ready ready) || ready.health() == Health.SERVING;
    if (trustCache) {
      onListing(listing);
    } else {
      probe.ask(0);
    }
  }

  private void onListing(Listing listing) {
    if (state == State.CLOSED) {
      return;
    }
    departed = listing instanceof Listing.Departed;
    Failure objection =
        new ListingCheck(carrier.kind(), context.self())
            .objection(listing, peer, suspected && !patience.waitsForSuspect());
    if (state == State.LOOKING_UP && listing instanceof Listing.Ready ready) {
      peer = ready.descriptor();
    }
    if (objection != null) {
      close(objection);
    } else if (state == State.LOOKING_UP && peer != null) {
      dial(peer);
    }
  }

  private void dial(Descriptor server) {
    try {
      client = carrier.dial(context, server, requests, new Events());
      state = State.GREETING;
    } catch (IOException e) {
      close(new Failure(Cause.CONNECTION_LOST, String.valueOf(e.getMessage())));
    }
  }

  private void onOpen() {
    state = State.OPEN;
    usedAt = context.now();
    failure = null;
    context.metrics().increment(carrier.kind().opened);
    requests.wakeAll();
    context.metrics().recordTransports(requireNonNull(client).transports());
  }

  private void onClosed(Failure why) {
    if (state == State.CLOSED) {
      return;
    }
    boolean wasOpen = state == State.OPEN || state == State.RETIRING;
    boolean retired = state == State.RETIRING && why.cause() == Cause.CANCELLED;
    state = State.CLOSED;
    cache.stopAwaiting(onCached);
    Failure attributed = attribute(why);
    failure = attributed;
    backOff =
        retired ? null : new BackOff(attributed, failuresBefore(why, wasOpen) + 1, context.now());
    if (why.cause() != Cause.CANCELLED && why.cause() != Cause.PEER_WITHOUT_UCX) {
      context.metrics().add(carrier.kind().failed, isOrderly(why, wasOpen) ? 0 : 1);
      LOG.info("{}.", attributed.reason());
    }
    requests.failAll(attributed);
  }

  /** The Netty carrier has no goodbye, so there a peer that leaves closes an idle connection. */
  private boolean isOrderly(Failure why, boolean wasOpen) {
    return why.cause() == Cause.PEER_DEPARTED
        || (carrier.kind() == CarrierKind.NETTY && wasOpen && requests.isIdle());
  }

  /**
   * A handshake ends a run of failures, except on a path where it passes and bulk data does not.
   */
  private int failuresBefore(Failure why, boolean wasOpen) {
    boolean stalledSoon =
        why.cause() == Cause.TIMED_OUT
            && context.now() - startedAt < BackOff.longest(context.timeout());
    return backOff == null || (wasOpen && !stalledSoon) ? 0 : backOff.failures();
  }

  private final class Events implements Client.Listener {
    @Override
    public void onOpen() {
      Connection.this.onOpen();
    }

    @Override
    public void onRetire() {
      if (state == State.OPEN) {
        state = State.RETIRING;
      }
    }

    @Override
    public void onClosed(Failure why) {
      Connection.this.onClosed(why);
    }
  }
}
