package io.millrace.serve;

import static java.util.Objects.requireNonNull;

import io.millrace.config.Settings;
import io.millrace.connection.Acceptor;
import io.millrace.connection.LoopContext;
import io.millrace.connection.Session;
import io.millrace.log.Loggers;
import io.millrace.loop.Clock;
import io.millrace.memory.Window;
import io.millrace.memory.WindowPool;
import io.millrace.wire.Cause;
import io.millrace.wire.Limits;
import io.millrace.wire.Message;
import io.millrace.wire.Message.Failure;
import io.millrace.wire.ProtocolException;
import java.time.Duration;
import java.util.List;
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
  private final Acceptor acceptor;
  private final Turns turns;
  private final int windowSize;
  private boolean draining;

  /** Look-ups have threads of their own, so that they never queue behind bulk reads. */
  public Server(LoopContext context, BlockStore store, Executor lookups, Executor reads) {
    this.context = context;
    int helpers = context.settings().get(Settings.IO_THREADS).intValue() - 1;
    Crew crew = new Crew(reads, helpers, context.loop());
    this.packer = new Packer(store, new PageCache(Clock.SYSTEM), crew);
    this.lookups = lookups;
    this.reads = reads;
    this.windowSize = context.settings().get(Settings.WINDOW_SIZE).intValue();
    this.turns = new Turns(context.budget().data());
    this.acceptor = new Acceptor(context, this);
  }

  /** Where the carriers bring their readers. */
  public Acceptor acceptor() {
    return acceptor;
  }

  @Override
  public void onRequest(Session session, long requestId, Message.Request request)
      throws ProtocolException {
    long most = (long) windowSize * (session.sendsFiles() ? Limits.FILE_WINDOWS : 1);
    if (request instanceof Message.TransferRequest transfer
        && (transfer.bytes() == 0 || transfer.bytes() > most)) {
      throw new ProtocolException(
          "a request for %d bytes, where a window has %d".formatted(transfer.bytes(), windowSize));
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
      turns.add(new Turns.Job(session, requestId, request));
      startJobs();
    }
  }

  @Override
  public void onClosed(Session session) {
    turns.forget(session);
  }

  public List<ReaderState> state() {
    return acceptor.sessions().stream()
        .map(s -> new ReaderState(s.reader(), s.state(), s.outstanding(), turns.windowsOf(s)))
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
    boolean busy = acceptor.sessions().stream().anyMatch(session -> session.outstanding() > 0);
    if (busy && context.loop().nanoTime() - deadline < 0) {
      context.loop().schedule(DRAIN_CHECK, () -> awaitIdle(deadline, whenDrained));
    } else {
      acceptor.closeAll(LEAVING);
      whenDrained.run();
    }
  }

  private void startJobs() {
    WindowPool pool = context.budget().data();
    for (Turns.Job next = turns.next(); next != null; next = turns.next()) {
      Turns.Job job = next;
      Window window = requireNonNull(pool.acquire(this::startJobs));
      boolean sendsFiles = job.session().sendsFiles();
      Packer.Filled atOnce = packer.fillAtOnce(job.request(), window.bytes(), sendsFiles);
      if (atOnce != null) {
        send(job, window, atOnce);
      } else {
        offLoop(
            reads,
            () -> packer.fill(job.request(), window.bytes(), sendsFiles),
            Packer.Refused::new,
            (Packer.Result result) -> send(job, window, result));
      }
    }
  }

  private void send(Turns.Job job, Window window, Packer.Result result) {
    if (result instanceof Packer.Filled filled) {
      job.session().reply(job.requestId(), window, filled.packed(), sent -> finish(job, window));
    } else {
      job.session().reply(job.requestId(), ((Packer.Refused) result).failure());
      finish(job, window);
    }
  }

  private void finish(Turns.Job job, Window window) {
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
