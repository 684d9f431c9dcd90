package io.millrace.fetch;

import io.millrace.carrier.Connections;
import io.millrace.carrier.LoopContext;
import io.millrace.carrier.PeerState;
import io.millrace.config.Settings;
import io.millrace.wire.BlockId;
import io.millrace.wire.Cause;
import io.millrace.wire.Message.Failure;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Starts fetches, and ends those that are left when the transport closes. */
public final class Fetcher {
  private static final Failure CLOSED = new Failure(Cause.CANCELLED, "The transport was closed.");

  private final LoopContext context;
  private final List<Connections> carriers;
  private final FlowControl flow;
  private final Set<FetchTask> running = new LinkedHashSet<>();
  private volatile boolean closed;

  /** For the loop. All fetches together have a {@code budget} of bytes. */
  public Fetcher(LoopContext context, List<Connections> carriers, int windowSize, long budget) {
    this.context = context;
    this.carriers = carriers;
    this.flow = new FlowControl(windowSize, budget);
  }

  /**
   * For any thread.
   *
   * @param estimate a guess at the blocks' bytes, or 0
   * @param mostAhead the most that may wait for the reader, if that is less than the settings allow
   */
  public Fetch prefetch(String peer, List<BlockId> blocks, long estimate, long mostAhead) {
    long allowed = context.settings().get(Settings.WINDOWS_IN_FLIGHT) * flow.windowSize();
    FetchTask task =
        new FetchTask(
            context,
            new CarrierChoice(carriers, peer, context.metrics()),
            List.copyOf(blocks),
            estimate,
            flow,
            Math.min(allowed, mostAhead),
            running::remove);
    context.loop().execute(() -> start(task));
    if (closed) { // Then the loop may have stopped.
      task.outcomes().add(new Outcome.Failed(CLOSED.cause(), -1, CLOSED.reason()));
    }
    return new Fetch(context.loop(), task);
  }

  /** For the loop: what was asked for or waits for its reader, in whole windows. */
  public int windowsHeld() {
    return (int) ((flow.held() + flow.windowSize() - 1) / flow.windowSize());
  }

  /** For the loop. */
  public List<PeerState> state() {
    return carriers.stream().flatMap(each -> each.state().stream()).toList();
  }

  /** For any thread. */
  public void close() {
    closed = true;
    context
        .loop()
        .execute(
            () -> {
              List.copyOf(running).forEach(task -> task.fail(CLOSED, 0));
              Failure why = new Failure(Cause.CANCELLED, "the reader is closing");
              carriers.forEach(connections -> connections.closeAll(why));
            });
  }

  private void start(FetchTask task) {
    if (closed) {
      task.fail(CLOSED, 0);
    } else {
      running.add(task);
      task.resume();
    }
  }
}
