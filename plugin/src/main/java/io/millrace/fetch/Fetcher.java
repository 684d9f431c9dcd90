package io.millrace.fetch;

import io.millrace.connection.Carrier;
import io.millrace.connection.ConnectionManager;
import io.millrace.connection.LoopContext;
import io.millrace.wire.BlockId;
import io.millrace.wire.Cause;
import io.millrace.wire.Message.Failure;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** Starts fetches, and ends those that are left when the transport closes. */
public final class Fetcher {
  private static final Failure CLOSED = new Failure(Cause.CANCELLED, "The transport was closed.");

  private final LoopContext context;
  private final Map<Carrier, ConnectionManager> carriers;
  private final FetchWindows windows;
  private final Set<FetchTask> running = new LinkedHashSet<>();
  private boolean closed;

  /** For the loop. */
  public Fetcher(LoopContext context, Map<Carrier, ConnectionManager> carriers) {
    this.context = context;
    this.carriers = carriers;
    this.windows = new FetchWindows(context);
    context.onEachTick(this::checkWindows);
  }

  /** For any thread. */
  public Fetch submit(String peer, List<BlockId> blocks, Appetite appetite) {
    boolean wanted = appetite.pace() != Pace.PREFETCH;
    BlockingQueue<Outcome> outcomes = new LinkedBlockingQueue<>();
    FetchTask task =
        new FetchTask(
            context,
            new CarrierChoice(carriers, peer, context.metrics()),
            windows,
            List.copyOf(blocks),
            appetite,
            new Delivery(outcomes),
            running::remove);
    // Under the lock, so that the loop sees this fetch before it closes, or not at all.
    synchronized (this) {
      if (closed) {
        outcomes.add(new Outcome.Failed(CLOSED.cause(), -1, CLOSED.reason()));
      } else {
        context.loop().execute(() -> start(task, wanted));
      }
    }
    return new Fetch(context.loop(), task, outcomes, wanted);
  }

  /** For any thread. */
  public synchronized void close() {
    closed = true;
    context
        .loop()
        .execute(
            () -> {
              List.copyOf(running).forEach(task -> task.fail(CLOSED, 0));
              Failure why = new Failure(Cause.CANCELLED, "the reader is closing");
              carriers.values().forEach(connections -> connections.closeAll(why));
            });
  }

  /** Those that wait for a window would never be woken. */
  private void checkWindows() {
    if (windows.isStuck()) {
      List.copyOf(running).forEach(FetchTask::resume);
    }
  }

  private void start(FetchTask task, boolean wanted) {
    running.add(task);
    if (wanted) {
      task.want();
    } else {
      task.resume();
    }
  }
}
