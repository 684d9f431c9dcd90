package io.millrace.serve;

import static java.util.Objects.requireNonNull;

import io.millrace.carrier.LoopContext;
import io.millrace.carrier.Session;
import io.millrace.config.Settings;
import io.millrace.log.Loggers;
import io.millrace.memory.Window;
import io.millrace.memory.WindowPool;
import io.millrace.wire.Cause;
import io.millrace.wire.Limits;
import io.millrace.wire.Message;
import io.millrace.wire.Message.Failure;
import io.millrace.wire.ProtocolException;
import io.millrace.wire.SliceRequest;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;

/** Serves a store's blocks. It keeps nothing between one request and the next. Loop-confined. */
public final class Server implements Session.Handler {
  private static final Logger LOG = Loggers.of(Server.class);
  private static final Failure LEAVING = new Failure(Cause.PEER_DEPARTED, "it is leaving");
  private static final Duration DRAIN_CHECK = Duration.ofMillis(5);

  private final LoopContext context;
  private final Packer packer;
  private final Executor lookups;
  private final Executor reads;
  private final WindowPool pool;
  private final RoundRobin turns;
  private final Set<Session> sessions = new LinkedHashSet<>();
  private boolean draining;

  /** Look-ups have threads of their own, so that they never queue behind bulk reads. */
  public Server(
      LoopContext context, BlockStore store, WindowPool pool, Executor lookups, Executor reads) {
    this.context = context;
    this.packer = new Packer(store);
    this.lookups = lookups;
    this.reads = reads;
    this.pool = pool;
    this.turns = new RoundRobin(pool);
    context.onEachTick(() -> List.copyOf(sessions).forEach(Session::tick));
  }

  @Override
  public void onOpened(Session session) {
    sessions.add(session);
  }

  @Override
  public void onRequest(Session session, long requestId, Message.Request request)
      throws ProtocolException {
    if (session.outstanding() > Session.MOST_OUTSTANDING) {
      throw new ProtocolException(
          "more than %d requests at once".formatted(Session.MOST_OUTSTANDING));
    }
    long most = (long) pool.windowSize() * (session.fileSender() == null ? 1 : Limits.FILE_WINDOWS);
    if (request instanceof Message.TransferRequest transfer
        && (transfer.bytes() == 0 || transfer.bytes() > most)) {
      throw new ProtocolException(
          "a request for %d bytes, where a window has %d"
              .formatted(transfer.bytes(), pool.windowSize()));
    }
    if (draining) {
      session.reply(requestId, LEAVING);
    } else if (request instanceof Message.MetadataRequest metadata && !metadata.withWindow()) {
      offLoop(
          lookups,
          () -> packer.describe(metadata.blocks()),
          failure -> failure,
          (Message reply) -> session.reply(requestId, reply));
    } else {
      turns.add(new RoundRobin.Job(session, requestId, request));
      startJobs();
    }
  }

  @Override
  public void onClosed(Session session) {
    sessions.remove(session);
    turns.forget(session);
  }

  public List<ReaderState> state() {
    return sessions.stream()
        .map(s -> new ReaderState(s.reader(), s.outstanding(), turns.windowsOf(s)))
        .toList();
  }

  /** Refuses new requests, finishes the accepted ones within the timeout, and says goodbye. */
  public void drain(Runnable whenDrained) {
    draining = true;
    awaitIdle(
        context.loop().nanoTime() + context.settings().get(Settings.TIMEOUT).toNanos(),
        whenDrained);
  }

  private void awaitIdle(long deadline, Runnable whenDrained) {
    boolean busy = sessions.stream().anyMatch(session -> session.outstanding() > 0);
    if (busy && context.loop().nanoTime() - deadline < 0) {
      context.loop().schedule(DRAIN_CHECK, () -> awaitIdle(deadline, whenDrained));
    } else {
      List.copyOf(sessions).forEach(session -> session.close(LEAVING));
      whenDrained.run();
    }
  }

  private void startJobs() {
    for (RoundRobin.Job next = turns.next(); next != null; next = turns.next()) {
      RoundRobin.Job job = next;
      Window window = requireNonNull(pool.acquire(this::startJobs));
      Executor sender = job.session().fileSender();
      Packer.Filled atOnce = packer.fillAtOnce(job.request(), window.bytes());
      if (atOnce != null) {
        send(job, window, atOnce);
      } else {
        // As in Spark, the thread that sends a file also opens it. Packing has threads of its own.
        offLoop(
            sender != null && isRunOfLargeBlocks(job.request()) ? sender : reads,
            () -> packer.fill(job.request(), window.bytes(), sender != null),
            Packer.Refused::new,
            (Packer.Result result) -> send(job, window, result));
      }
    }
  }

  /** A request may begin and end inside a block, so two of its slices may be small. */
  private static boolean isRunOfLargeBlocks(Message.Request request) {
    if (!(request instanceof Message.TransferRequest transfer)) {
      return false;
    }
    int small = 0;
    for (SliceRequest slice : transfer.slices()) {
      small += slice.length() < Limits.FILE_SLICE_BYTES ? 1 : 0;
    }
    return small <= 2 && small < request.size();
  }

  private void send(RoundRobin.Job job, Window window, Packer.Result result) {
    if (result instanceof Packer.Filled filled) {
      job.session().reply(job.requestId(), window, filled.packed(), sent -> finish(job, window));
    } else {
      job.session().reply(job.requestId(), ((Packer.Refused) result).failure());
      finish(job, window);
    }
  }

  private void finish(RoundRobin.Job job, Window window) {
    turns.finish(job);
    window.release();
    startJobs();
  }

  /**
   * Runs work on other threads. The loop gets a result whatever happens, so a reply always goes.
   */
  private <T> void offLoop(
      Executor threads, Supplier<T> work, Function<Failure, T> ifBroken, Consumer<T> onLoop) {
    CompletableFuture<T> result =
        CompletableFuture.completedFuture(work)
            .thenApplyAsync(Supplier::get, threads)
            .exceptionally(
                e -> {
                  LOG.error("Unexpected exception while serving a request.", e);
                  return ifBroken.apply(new Failure(Cause.INTERNAL_ERROR, "serving met " + e));
                });
    context.loop().whenDone(result, value -> onLoop.accept(requireNonNull(value)));
  }
}
