package io.millrace.fetch;

import static java.util.Objects.requireNonNull;

import io.millrace.config.Settings;
import io.millrace.connection.Connection;
import io.millrace.connection.ConnectionManager;
import io.millrace.connection.LaneType;
import io.millrace.connection.PendingRequest;
import io.millrace.connection.Reply;
import io.millrace.connection.LoopContext;
import io.millrace.log.Loggers;
import io.millrace.metrics.Counter;
import io.millrace.wire.BlockId;
import io.millrace.wire.Cause;
import io.millrace.wire.Extent;
import io.millrace.wire.Limits;
import io.millrace.wire.Message;
import io.millrace.wire.Message.Failure;
import java.nio.ByteBuffer;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/**
 * The loop's side of one fetch. It asks for as much as its lanes, its reader and the pool allow.
 */
final class FetchTask {
  private static final Logger LOG = Loggers.of(FetchTask.class);
  private static final Failure NO_WINDOW =
      new Failure(
          Cause.TIMED_OUT,
          "no window is free to fetch into, since slow or dead peers hold them all; raise %s, or turn off %s if it is on"
              .formatted(Settings.MEMORY.key(), Settings.SHARED_MEMORY.key()));

  private final LoopContext context;
  private final ConnectionManager connections;
  private final FetchWindows windows;
  private final String peer;
  private final List<BlockId> blocks;
  private final boolean frugal;
  private final WindowPlanner planner;
  private final Delivery delivery;
  private final Consumer<FetchTask> onEnd;
  private final Set<PendingRequest> requests = new LinkedHashSet<>();
  // One object, so that a lane or the pool queues this fetch once.
  private final Runnable retry = this::tryToAdvance;
  private @Nullable Long incarnation;
  private int maxAhead = 1;
  private boolean wanted;
  private int asked;
  private long consumed;
  private boolean ended;

  FetchTask(
      LoopContext context,
      ConnectionManager connections,
      FetchWindows windows,
      String peer,
      List<BlockId> blocks,
      boolean frugal,
      Delivery delivery,
      Consumer<FetchTask> onEnd) {
    this.context = context;
    this.connections = connections;
    this.windows = windows;
    this.peer = peer;
    this.blocks = blocks;
    this.frugal = frugal;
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
    wanted = true;
    maxAhead = context.settings().get(Settings.WINDOWS_IN_FLIGHT).intValue();
    retry.run();
  }

  void onConsumed(Chunk chunk) {
    consumed += chunk.bytes().remaining();
    delivery.giveBack(chunk);
    retry.run();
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
      Connection connection = connections.connectionTo(peer);
      Failure failure = connection.failure();
      if (failure != null) {
        fail(failure, 0);
      } else if (!askOnce(connection)) {
        return;
      }
    }
  }

  private boolean wantsMetadata() {
    // A frugal fetch must know the lengths first, since a first window would come full.
    return wanted && (asked > 0 || frugal) && asked < blocks.size();
  }

  private boolean wantsWindow() {
    return planner.canPlan()
        && delivery.ahead() < maxAhead
        && (delivery.ahead() == 0 || delivery.ahead() < bytesAhead() / windows.size());
  }

  private long bytesAhead() {
    return frugal ? Pace.frugalBytes(consumed) : Long.MAX_VALUE;
  }

  /** Makes one request. If it cannot, something will run {@link #retry} later. */
  private boolean askOnce(Connection connection) {
    if (wantsMetadata() && hasRoom(connection, LaneType.METADATA)) {
      askMetadata(connection, null);
      return true;
    }
    boolean opening = asked == 0 && !wantsMetadata();
    if ((!opening && !wantsWindow()) || !hasRoom(connection, LaneType.TRANSFER)) {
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
    asked = Math.min(blocks.size(), first + Limits.BLOCKS);
    incarnation = connection.incarnation();
    Message.Request request =
        new Message.MetadataRequest(blocks.subList(first, asked), grant != null);
    Delivery.Place place = grant == null ? null : delivery.reserve();
    submit(
        connection,
        request,
        grant,
        first,
        reply -> {
          if (reply instanceof Reply.Metadata metadata) {
            learn(connection, first, metadata.response());
          } else if (reply instanceof Reply.Data data) {
            learn(connection, first, requireNonNull(data.lead()));
            deliver(
                requireNonNull(place),
                planner.next(data.bytes().remaining()),
                data,
                requireNonNull(grant));
          }
        });
  }

  private void askSlices(Connection connection, FetchWindows.Grant grant) {
    WindowPlanner.Span span = planner.next((int) Math.min(windows.size(), bytesAhead()));
    Delivery.Place place = delivery.reserve();
    if (span.bytes() == 0) {
      // Only empty blocks: there is nothing to ask for.
      windows.hold(span, ByteBuffer.allocate(0), grant, chunk -> delivery.fill(place, chunk));
      context.loop().execute(retry);
      return;
    }
    submit(
        connection,
        span.request(blocks),
        grant,
        span.firstBlock(),
        reply -> deliver(place, span, (Reply.Data) reply, grant));
  }

  private void submit(
      Connection connection,
      Message.Request request,
      FetchWindows.@Nullable Grant grant,
      int first,
      Consumer<Reply> onSuccess) {
    requests.removeIf(PendingRequest::isSettled);
    requests.add(
        connection.submit(
            request,
            grant == null ? null : grant.window(),
            reply ->
                guard(
                    () -> {
                      if (reply instanceof Reply.Failed failed) {
                        fail(failed.failure(), first);
                      } else {
                        onSuccess.accept(reply);
                        advance();
                      }
                    })));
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

  private void deliver(
      Delivery.Place place, WindowPlanner.Span span, Reply.Data data, FetchWindows.Grant grant) {
    if (ended) {
      data.window().release();
    } else {
      windows.hold(span, data.bytes(), grant, chunk -> delivery.fill(place, chunk));
    }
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
      LOG.error("Unexpected exception in a fetch from {}.", peer, e);
      fail(new Failure(Cause.INTERNAL_ERROR, "Peer %s: the fetch met %s".formatted(peer, e)), 0);
    }
  }
}
