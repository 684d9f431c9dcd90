package io.millrace.connection;

import static java.util.Objects.requireNonNull;

import io.millrace.config.Settings;
import io.millrace.fabric.Dialer;
import io.millrace.fabric.Offer;
import io.millrace.log.Loggers;
import io.millrace.membership.Descriptor;
import io.millrace.membership.Directory;
import io.millrace.membership.DirectoryCache;
import io.millrace.membership.Health;
import io.millrace.membership.Listing;
import io.millrace.memory.Window;
import io.millrace.memory.WindowPool;
import io.millrace.metrics.Counter;
import io.millrace.wire.Cause;
import io.millrace.wire.Message;
import io.millrace.wire.Message.Failure;
import io.millrace.wire.ProtocolException;
import io.millrace.wire.RequestId;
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
  private final Dialer dialer;
  private final DirectoryCache cache;
  private final String name;
  private final Requests requests;
  private final Probe probe;
  private final long startedAt;
  private State state = State.LOOKING_UP;
  private @Nullable BackOff backOff;
  private @Nullable Failure failure;
  private @Nullable Descriptor peer;
  private @Nullable Channel channel;
  private @Nullable Greeting greeting;
  private boolean trustCache;
  private boolean stallReported;

  /** {@code backOff} holds the failures that came before this attempt. */
  Connection(
      LoopContext context,
      Dialer dialer,
      Directory directory,
      DirectoryCache cache,
      String name,
      int serial,
      @Nullable BackOff backOff) {
    this.context = context;
    this.dialer = dialer;
    this.cache = cache;
    this.name = name;
    this.backOff = backOff;
    this.trustCache = backOff == null || !backOff.doubtsListing();
    this.startedAt = context.now();
    this.requests = new Requests(context, serial, this::hasNewsFor, this::attribute);
    this.probe = new Probe(context, directory, name, this::onListing);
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

  /** Sends a request for which there is room, and takes over the window for its reply. */
  public PendingRequest submit(
      Message.Request request, @Nullable Window window, Consumer<Reply> handler) {
    return requests.submit(requireNonNull(channel), request, window, handler);
  }

  /** The peer's incarnation, once there has been room. */
  public long incarnation() {
    return requireNonNull(peer).incarnation();
  }

  /** Puts the peer's name in front of a reason. */
  public Failure attribute(Failure why) {
    String who = peer == null ? name : name + " on " + peer.host();
    return new Failure(why.cause(), why.position(), "Peer %s: %s".formatted(who, why.reason()));
  }

  void start() {
    checkPatience(0);
    if (trustCache) {
      cache.await(name, this::onCachedListing);
    } else {
      probe.ask(0);
    }
  }

  /** This peer's failures, up to and including this connection's own. */
  @Nullable BackOff backOff() {
    return backOff;
  }

  boolean isOpen() {
    return state == State.OPEN;
  }

  boolean isClosed() {
    return state == State.CLOSED;
  }

  PeerState snapshot() {
    return new PeerState(
        name, state, channel == null ? Set.of() : channel.link().transports(), requests.state());
  }

  void tick() {
    switch (state) {
      case LOOKING_UP, GREETING -> checkAttempt();
      case OPEN, RETIRING -> checkRequests();
      case CLOSED -> {}
    }
    if (channel != null) {
      channel.checkDeadline();
    }
  }

  void close(Failure why) {
    if (channel == null) {
      onClosed(why);
    } else {
      channel.close(why);
    }
  }

  private boolean hasNewsFor(Lane lane) {
    return failure != null || (state == State.OPEN && lane.hasRoom());
  }

  private void checkAttempt() {
    long waited = context.now() - startedAt;
    if (waited >= context.timeout()) {
      String limit = Silence.inWords(context.timeout());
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
    if (silence >= context.timeout()) {
      close(
          new Failure(Cause.TIMED_OUT, "it did not answer for " + Silence.inWords(context.timeout())));
    } else if (state == State.RETIRING && requests.isIdle()) {
      close(new Failure(Cause.CANCELLED, "the reader is moving to another worker"));
    } else {
      boolean stalled = probeIfSuspect(silence);
      if (stalled && !stallReported) {
        WindowPool pool = context.budget().data();
        LOG.warn(
            "A request has stalled for {}, with {} of {} windows in use; connection {}",
            Silence.inWords(silence),
            pool.inUse(),
            pool.capacity(),
            snapshot());
      }
      stallReported = stalled;
    }
  }

  private boolean probeIfSuspect(long silence) {
    long suspectAfter = context.settings().get(Settings.SUSPECT_AFTER).toNanos();
    if (silence >= suspectAfter) {
      probe.ask(suspectAfter);
    }
    return silence >= suspectAfter;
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
    Failure objection = Objections.objection(listing, context.self().descriptor(), peer);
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
      Channel opened = new Channel(context, dialer, server.addressBytes(), new Events());
      channel = opened;
      state = State.GREETING;
      greeting = new Greeting(context.self(), server, opened.link().localAddress());
      opened.send(0, greeting.hello());
    } catch (IOException e) {
      close(new Failure(Cause.CONNECTION_LOST, String.valueOf(e.getMessage())));
    }
  }

  private void onWelcome(Message.Welcome welcome) {
    Failure objection = requireNonNull(greeting).objectionTo(welcome);
    if (objection != null) {
      close(objection);
      return;
    }
    state = State.OPEN;
    failure = null;
    context.metrics().increment(Counter.CONNECTIONS_OPENED);
    requests.wakeAll();
    context.metrics().recordTransports(requireNonNull(channel).link().transports());
  }

  private void onClosed(Failure why) {
    if (state == State.CLOSED) {
      return;
    }
    boolean wasOpen = state == State.OPEN || state == State.RETIRING;
    boolean retired = state == State.RETIRING && why.cause() == Cause.CANCELLED;
    state = State.CLOSED;
    cache.stopAwaiting(name);
    Failure attributed = attribute(why);
    failure = attributed;
    backOff =
        retired ? null : new BackOff(attributed, failuresBefore(why, wasOpen) + 1, context.now());
    if (why.cause() != Cause.CANCELLED) {
      context.metrics().increment(Counter.CONNECTIONS_FAILED);
      LOG.info("{}.", attributed.reason());
    }
    requests.failAll(attributed);
  }

  /**
   * A handshake ends a run of failures, except on a path where it passes and bulk data does not.
   */
  private int failuresBefore(Failure why, boolean wasOpen) {
    boolean stalledSoon =
        why.cause() == Cause.TIMED_OUT && context.now() - startedAt < BackOff.longest(context.timeout());
    return backOff == null || (wasOpen && !stalledSoon) ? 0 : backOff.failures();
  }

  private final class Events implements Channel.Owner {
    @Override
    public void onMessage(long requestId, Message message) throws ProtocolException {
      if (state != State.GREETING) {
        // A repeat of the handshake's messages does no harm.
        if (!(message instanceof Message.Challenge || message instanceof Message.Welcome)) {
          requests.onMessage(RequestId.unpack(requestId), message);
        }
      } else if (message instanceof Message.Challenge challenge) {
        requireNonNull(channel).send(0, requireNonNull(greeting).answer(challenge));
      } else if (message instanceof Message.Welcome welcome) {
        onWelcome(welcome);
      } else {
        throw new ProtocolException("a %s before the handshake".formatted(message.type()));
      }
    }

    @Override
    public void onData(long requestId, Offer offer) throws ProtocolException {
      requests.onData(requireNonNull(channel), RequestId.unpack(requestId), offer);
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
