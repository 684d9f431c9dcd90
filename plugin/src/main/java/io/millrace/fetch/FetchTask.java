package io.millrace.fetch;

import static java.util.Objects.requireNonNull;

import io.millrace.carrier.Connection;
import io.millrace.carrier.LaneType;
import io.millrace.carrier.LoopContext;
import io.millrace.carrier.PendingRequest;
import io.millrace.carrier.Reply;
import io.millrace.log.Loggers;
import io.millrace.memory.Payload;
import io.millrace.metrics.Counter;
import io.millrace.wire.BlockId;
import io.millrace.wire.Cause;
import io.millrace.wire.Extent;
import io.millrace.wire.Limits;
import io.millrace.wire.Message;
import io.millrace.wire.Message.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/** The loop's side of one fetch. It asks for as much as its lanes and the flow control allow. */
final class FetchTask {
  private static final Logger LOG = Loggers.of(FetchTask.class);
  private static final int FEW_BLOCKS = 32;

  private final LoopContext context;
  private final CarrierChoice carriers;
  private final List<BlockId> blocks;
  private final long estimate;
  private final int windowSize;
  private final FlowControl.Account account;
  private final WindowPlanner planner;
  private final ReorderBuffer delivery;
  private final Consumer<FetchTask> onEnd;
  private final List<PendingRequest> requests = new ArrayList<>();
  // One object, so that a lane queues this fetch once.
  private final Runnable retry = this::resume;
  private @Nullable Long incarnation;
  private int asked;
  private boolean isRead;
  private boolean ended;

  FetchTask(
      LoopContext context,
      CarrierChoice carriers,
      List<BlockId> blocks,
      long estimate,
      FlowControl flow,
      long mostAhead,
      Consumer<FetchTask> onEnd) {
    this.context = context;
    this.carriers = carriers;
    this.blocks = blocks;
    this.estimate = estimate;
    this.windowSize = flow.windowSize();
    this.account = flow.new Account(mostAhead);
    this.planner = new WindowPlanner(blocks.size());
    this.delivery = new ReorderBuffer(account);
    this.onEnd = onEnd;
  }

  /** For any thread. */
  BlockingQueue<Outcome> outcomes() {
    return delivery.outcomes();
  }

  /** Asks for what it may. Until {@link #readAhead}, that is the first window. */
  void resume() {
    guard(this::advance);
  }

  /** Asks for the rest too. */
  void readAhead() {
    isRead = true;
    resume();
  }

  void onConsumed(Chunk chunk) {
    delivery.giveBack(chunk);
    resume();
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

  private void advance() {
    if (asked > 0 && planner.isFinished() && !delivery.isWaitingForChunks()) {
      end(new Outcome.Done());
    }
    while (!ended && (asked == 0 || wantsMetadata() || wantsSlices())) {
      Connection connection = carriers.connection();
      Failure failure = connection.failure();
      if (failure != null) {
        onFailure(failure, 0);
      } else if (!askOnce(connection)) {
        return;
      }
    }
  }

  private boolean wantsMetadata() {
    return isRead && asked > 0 && asked < blocks.size();
  }

  private boolean wantsSlices() {
    return isRead && planner.canPlan() && account.credit(windowSize, true) > 0;
  }

  /** Makes one request. If it cannot, a lane, a reply or the reader makes it try again. */
  private boolean askOnce(Connection connection) {
    if (wantsMetadata() && hasRoom(connection, LaneType.METADATA)) {
      askMetadata(connection, 0);
      return true;
    }
    int bytes =
        asked == 0 || wantsSlices() ? account.credit(largestRequest(connection), isRead) : 0;
    if (bytes == 0 || !hasRoom(connection, LaneType.TRANSFER)) {
      return false;
    }
    if (blocks.isEmpty()) {
      end(new Outcome.Done());
    } else if (asked == 0) {
      askMetadata(connection, bytes);
    } else {
      askSlices(connection, bytes);
    }
    return true;
  }

  private int largestRequest(Connection connection) {
    if (asked > 0) {
      return windowSize * (connection.carrier().sendsFiles() ? Limits.FILE_WINDOWS : 1);
    }
    // With room for an estimate that is too low, since the rest would take a second round trip.
    return estimate == 0
        ? windowSize
        : (int) Math.min(windowSize, 2 * estimate + FlowControl.earned(0));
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

  /** With the first lengths come the first bytes, so that a small fetch takes one round trip. */
  private void askMetadata(Connection connection, int firstBytes) {
    int first = asked;
    asked = Math.min(blocks.size(), first + blocksToDescribe());
    incarnation = connection.incarnation();
    submit(
        connection,
        new Message.MetadataRequest(blocks.subList(first, asked), firstBytes),
        first,
        firstBytes == 0 ? null : delivery.reserve(null, firstBytes));
  }

  /**
   * Large blocks are looked up a few at first, so that the disk works while those move. Each
   * further request makes it four times as many.
   */
  private int blocksToDescribe() {
    return estimate / blocks.size() < Limits.FILE_SLICE_BYTES
        ? Limits.BLOCKS
        : Math.min(Limits.BLOCKS, Math.max(FEW_BLOCKS, 3 * asked));
  }

  private void askSlices(Connection connection, int bytes) {
    WindowPlanner.Span span = planner.next(bytes, windowSize);
    ReorderBuffer.Place place = delivery.reserve(span, span.bytes());
    if (span.bytes() > 0) {
      submit(connection, span.request(blocks), span.firstBlock(), place);
    } else {
      // Only empty blocks: there is nothing to ask for.
      delivery.fill(
          place, new Chunk(span, new Payload(List.of(), () -> {}), connection.carrier().kind()));
      context.loop().execute(retry);
    }
  }

  /** {@code first} is the position in the fetch of the request's first block. */
  private void submit(
      Connection connection,
      Message.Request request,
      int first,
      ReorderBuffer.@Nullable Place place) {
    requests.removeIf(PendingRequest::isSettled);
    requests.add(
        connection.submit(request, reply -> guard(() -> onReply(connection, first, place, reply))));
  }

  private void onReply(
      Connection connection, int first, ReorderBuffer.@Nullable Place place, Reply reply) {
    if (reply instanceof Reply.Metadata metadata) {
      learn(connection, first, metadata.response());
    } else if (reply instanceof Reply.Data data) {
      if (data.lead() != null) {
        learn(connection, first, data.lead());
      }
      deliver(connection, requireNonNull(place), data.payload());
    } else if (reply instanceof Reply.Failed failed) {
      onFailure(failed.failure(), first);
    }
    advance();
  }

  /** The other carrier, if there is one, brings all that the reader cannot see yet. */
  private void onFailure(Failure failure, int first) {
    if (carriers.changesAfter(failure)) {
      delivery.awaited().ifPresent(planner::rewindTo);
      asked = planner.forgetUnplannable();
      revokeAll();
    } else {
      fail(failure, first);
    }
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

  private void deliver(Connection connection, ReorderBuffer.Place place, Payload payload) {
    if (ended) {
      payload.release();
      return;
    }
    WindowPlanner.Span span =
        place.span != null ? place.span : planner.next(payload.size(), payload.size());
    delivery.fill(place, new Chunk(span, payload, connection.carrier().kind()));
  }

  /** Chunks that the reader can already see stay there for it. */
  private void end(Outcome last) {
    if (!ended) {
      ended = true;
      outcomes().add(last);
      revokeAll();
      onEnd.accept(this);
    }
  }

  private void revokeAll() {
    requests.forEach(PendingRequest::revoke);
    delivery.forgetPlaces();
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
