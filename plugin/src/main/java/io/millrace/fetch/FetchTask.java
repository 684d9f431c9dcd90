package io.millrace.fetch;

import static java.util.Objects.requireNonNull;

import io.millrace.config.Settings;
import io.millrace.connection.Connection;
import io.millrace.connection.LaneType;
import io.millrace.connection.LoopContext;
import io.millrace.connection.PendingRequest;
import io.millrace.connection.Reply;
import io.millrace.log.Loggers;
import io.millrace.memory.Payload;
import io.millrace.metrics.Counter;
import io.millrace.wire.BlockId;
import io.millrace.wire.Cause;
import io.millrace.wire.Extent;
import io.millrace.wire.Limits;
import io.millrace.wire.Message;
import io.millrace.wire.Message.Failure;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/**
 * The loop's side of one fetch. It asks for as much as its lanes, its reader and the pool allow.
 */
final class FetchTask {
  private static final Logger LOG = Loggers.of(FetchTask.class);
  private static final int FEW_BLOCKS = 32;
  private static final Failure NO_WINDOW =
      new Failure(
          Cause.TIMED_OUT,
          "no window is free to fetch into, since slow or dead peers hold them all; raise %s"
              .formatted(Settings.MEMORY.key()));

  /**
   * A request that is under way.
   *
   * @param first the position of its first block in the fetch
   * @param place where its window goes, if it has one
   * @param at when it was made
   */
  private record Ask(int first, Delivery.@Nullable Place place, long at) {}

  private final LoopContext context;
  private final CarrierChoice carriers;
  private final FetchWindows windows;
  private final List<BlockId> blocks;
  private final long likelyBlockLength;
  private final Throttle throttle;
  private final WindowPlanner planner;
  private final Delivery delivery;
  private final Consumer<FetchTask> onEnd;
  private final Set<PendingRequest> requests = new LinkedHashSet<>();
  // One object, so that a lane or the pool queues this fetch once.
  private final Runnable retry = this::tryToAdvance;
  private @Nullable Long incarnation;
  private int asked;
  private boolean ended;

  FetchTask(
      LoopContext context,
      CarrierChoice carriers,
      FetchWindows windows,
      List<BlockId> blocks,
      Appetite appetite,
      Delivery delivery,
      Consumer<FetchTask> onEnd) {
    this.context = context;
    this.carriers = carriers;
    this.windows = windows;
    this.likelyBlockLength = appetite.estimate() / Math.max(1, blocks.size());
    this.blocks = blocks;
    this.throttle = new Throttle(appetite, windows, delivery);
    this.planner = new WindowPlanner(blocks.size());
    this.delivery = delivery;
    this.onEnd = onEnd;
  }

  /** Asks for what it can. Until the fetch is wanted, that is the first window only. */
  void resume() {
    retry.run();
  }

  /** Goes at full speed. */
  void want() {
    throttle.open(context.settings().get(Settings.WINDOWS_IN_FLIGHT).intValue());
    retry.run();
  }

  void onConsumed(Chunk chunk) {
    throttle.onConsumed(chunk.span().bytes());
    delivery.giveBack(chunk);
    retry.run();
  }

  /** For any thread. */
  Optional<Failure> changeOfCarrier() {
    return carriers.changedAfter();
  }

  void cancel() {
    end(Fetch.CANCELLED);
    delivery.discard();
  }

  /** {@code first} is the block from which the failure counts its position. */
  void fail(Failure failure, int first) {
    if (!ended && failure.cause() != Cause.CANCELLED) {
      context.metrics().increment(Counter.FETCHES_FAILED);
    }
    int block = failure.position() == Failure.NOWHERE ? -1 : first + failure.position();
    end(new Outcome.Failed(failure.cause(), block, failure.reason()));
  }

  private void tryToAdvance() {
    guard(this::advance);
  }

  private void advance() {
    if (asked > 0 && planner.isFinished() && !delivery.isWaitingForChunks()) {
      end(new Outcome.Done());
    }
    while (!ended && (asked == 0 || wantsMetadata() || wantsWindow())) {
      Connection connection =
          carriers.forBlockOf(planner.canPlan() ? planner.nextBlockLength() : likelyBlockLength);
      Failure failure = connection.failure();
      if (failure == null) {
        if (!askOnce(connection)) {
          return;
        }
      } else if (!carriers.goesOnWithout(connection.carrier(), failure)) {
        fail(failure, 0);
      }
    }
  }

  private boolean wantsMetadata() {
    // A frugal fetch must know the lengths first, since a first window would come full.
    return throttle.isOpen() && (asked > 0 || throttle.isFrugal()) && asked < blocks.size();
  }

  private boolean wantsWindow() {
    return planner.canPlan() && throttle.allowsAWindow();
  }

  /** Makes one request. If it cannot, something will run {@link #retry} later. */
  private boolean askOnce(Connection connection) {
    if (wantsMetadata() && hasRoom(connection, LaneType.METADATA)) {
      askMetadata(connection, null);
      return true;
    }
    boolean opening = asked == 0 && !wantsMetadata();
    boolean wanted = opening || (wantsWindow() && !throttle.waitsForRoom(connection));
    if (!wanted || !hasRoom(connection, LaneType.TRANSFER)) {
      return false;
    }
    if (blocks.isEmpty()) {
      end(new Outcome.Done());
      return false;
    }
    if (windows.isStuck() && delivery.ahead() == 0) {
      fail(connection.attribute(NO_WINDOW), 0);
      return false;
    }
    FetchWindows.Grant grant = windows.acquire(delivery.ahead() > 0, retry);
    if (grant == null) {
      return false;
    }
    if (opening) {
      askMetadata(connection, grant);
    } else {
      askSlices(connection, grant);
    }
    return true;
  }

  private boolean hasRoom(Connection connection, LaneType lane) {
    if (ended || !connection.hasRoom(lane, retry)) {
      return false;
    }
    if (incarnation != null && incarnation != connection.incarnation()) {
      fail(
          connection.attribute(new Failure(Cause.CONNECTION_LOST, "it restarted during the fetch")),
          0);
    }
    return !ended;
  }

  /** With a window, the first bytes come too, so that a small fetch takes one round trip. */
  private void askMetadata(Connection connection, FetchWindows.@Nullable Grant grant) {
    int first = asked;
    asked = Math.min(blocks.size(), first + blocksToDescribe());
    incarnation = connection.incarnation();
    Message.Request request =
        new Message.MetadataRequest(blocks.subList(first, asked), grant != null);
    submit(
        connection,
        request,
        new Ask(first, grant == null ? null : delivery.reserve(null), context.now()),
        grant);
  }

  /**
   * Large blocks are looked up a few at first, so that the disk works while those move. Each
   * further request makes it four times as many.
   */
  private int blocksToDescribe() {
    return likelyBlockLength < Limits.FILE_SLICE_BYTES
        ? Limits.BLOCKS
        : Math.min(Limits.BLOCKS, Math.max(FEW_BLOCKS, 3 * asked));
  }

  private void askSlices(Connection connection, FetchWindows.Grant grant) {
    WindowPlanner.Span span =
        planner.next(throttle.windowBytes(), throttle.windowsAtOnce(connection));
    windows.widen(grant, span.windows());
    Delivery.Place place = delivery.reserve(span);
    if (span.bytes() == 0) {
      // Only empty blocks: there is nothing to ask for.
      delivery.fill(place, new Chunk(span, new Payload(List.of(), () -> {}), connection.carrier()));
      grant.window().release();
      context.loop().execute(retry);
      return;
    }
    submit(
        connection, span.request(blocks), new Ask(span.firstBlock(), place, context.now()), grant);
  }

  private void submit(
      Connection connection, Message.Request request, Ask ask, FetchWindows.@Nullable Grant grant) {
    throttle.onRequest(connection.carrier());
    requests.removeIf(PendingRequest::isSettled);
    requests.add(
        connection.submit(
            request,
            grant == null ? null : grant.window(),
            reply -> guard(() -> onReply(connection, ask, grant, reply))));
  }

  private void onReply(
      Connection connection, Ask ask, FetchWindows.@Nullable Grant grant, Reply reply) {
    throttle.onReply(context.now() - ask.at() > context.timeout() / 16);
    if (reply instanceof Reply.Metadata metadata) {
      learn(connection, ask.first(), metadata.response());
    } else if (reply instanceof Reply.Data data) {
      if (data.lead() != null) {
        learn(connection, ask.first(), data.lead());
      }
      deliver(connection, ask, data.payload(), requireNonNull(grant));
    } else if (reply instanceof Reply.Failed failed) {
      if (carriers.goesOnWithout(connection.carrier(), failed.failure())) {
        startOver();
      } else {
        fail(failed.failure(), ask.first());
      }
    }
    advance();
  }

  /** Forgets all that the reader cannot see yet, for the other carrier to bring. */
  private void startOver() {
    delivery.awaited().ifPresent(planner::rewindTo);
    asked = planner.forgetUnplannable();
    List<Chunk> early = delivery.forgetPlaces();
    // Last, since a window that comes free may wake this fetch.
    List.copyOf(requests).forEach(PendingRequest::revoke);
    early.forEach(Chunk::release);
  }

  private void learn(Connection connection, int first, Message.MetadataResponse response) {
    List<Extent> extents = response.extents();
    for (int i = 0; i < extents.size(); i++) {
      Cause cause = extents.get(i).failure();
      if (cause != null) {
        fail(connection.attribute(new Failure(cause, i, response.reason())), first);
        return;
      }
    }
    planner.learn(first, extents);
  }

  private void deliver(Connection connection, Ask ask, Payload payload, FetchWindows.Grant grant) {
    if (ended) {
      payload.release();
      return;
    }
    Delivery.Place place = requireNonNull(ask.place());
    WindowPlanner.Span span = place.span != null ? place.span : planner.next(payload.size());
    Chunk chunk = new Chunk(span, windows.keepable(payload, grant), connection.carrier());
    delivery.fill(place, chunk);
  }

  private void end(Outcome last) {
    if (!ended) {
      ended = true;
      delivery.end(last);
      requests.forEach(PendingRequest::revoke);
      onEnd.accept(this);
    }
  }

  private void guard(Runnable step) {
    try {
      step.run();
    } catch (RuntimeException | Error e) {
      LOG.error("Unexpected exception in a fetch from {}.", carriers.peer(), e);
      fail(
          new Failure(
              Cause.INTERNAL_ERROR, "Peer %s: the fetch met %s".formatted(carriers.peer(), e)),
          0);
    }
  }
}
