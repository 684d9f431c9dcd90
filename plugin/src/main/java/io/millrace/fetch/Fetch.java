package io.millrace.fetch;

import io.millrace.api.Internal;
import io.millrace.api.PublicApi;
import io.millrace.loop.Spin;
import io.millrace.wire.Cause;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The handle of one fetch. It delivers the blocks in the order of the request, as chunks, and
 * always ends in {@link Outcome.Done} or {@link Outcome.Failed}, which it then repeats.
 *
 * <p>One thread at a time may read and close it. Any thread may cancel it.
 */
@PublicApi
public final class Fetch implements AutoCloseable {
  static final Outcome.Failed CANCELLED =
      new Outcome.Failed(Cause.CANCELLED, -1, "The fetch was cancelled.");
  private static final Outcome PENDING = new Outcome.Pending();

  private final Executor loop;
  private final FetchTask task;
  private final BlockingQueue<Outcome> outcomes;
  private volatile boolean cancelled;
  private boolean readsAhead;
  private @Nullable Chunk current;
  private @Nullable Outcome end;

  Fetch(Executor loop, FetchTask task) {
    this.loop = loop;
    this.task = task;
    this.outcomes = task.outcomes();
  }

  /** Makes a prefetch go on beyond its first window, as the first poll would. */
  @Internal
  public Fetch readAhead() {
    if (!readsAhead) {
      readsAhead = true;
      loop.execute(task::readAhead);
    }
    return this;
  }

  /** Gives back the chunk before, and returns what there is now. */
  public Outcome poll() {
    Outcome last = moveOn();
    return last != null ? last : take(outcomes.poll());
  }

  /** Gives back the chunk before, and waits. {@link Outcome.Pending} means that time ran out. */
  public Outcome await(Duration limit) throws InterruptedException {
    Outcome last = moveOn();
    if (last != null) {
      return last;
    }
    Spin.until(() -> !outcomes.isEmpty());
    return take(outcomes.poll(TimeUnit.NANOSECONDS.convert(limit), TimeUnit.NANOSECONDS));
  }

  /**
   * Revokes the requests. The chunk that is being read stays valid until the next poll or close.
   */
  public void cancel() {
    if (!cancelled) {
      cancelled = true;
      loop.execute(task::cancel);
    }
  }

  /** Cancels what is left, and gives back every window. */
  @Override
  public void close() {
    if (end == null) {
      cancel();
    }
    moveOn();
  }

  /** Why one carrier has left this fetch to the other, if it has. */
  @Internal
  public Optional<Outcome.Failed> changeOfCarrier() {
    return task.changeOfCarrier().map(why -> new Outcome.Failed(why.cause(), -1, why.reason()));
  }

  /** What there is without a look at the queue: the rest of the window, or the end. */
  private @Nullable Outcome moveOn() {
    Chunk read = current;
    current = read == null || cancelled ? null : read.next();
    if (current != null) {
      return current;
    }
    if (read != null) {
      loop.execute(() -> task.onConsumed(read));
    }
    if (end == null && cancelled) {
      end = CANCELLED;
    }
    if (end == null) {
      readAhead();
    }
    return end;
  }

  private Outcome take(@Nullable Outcome next) {
    if (next == null) {
      return PENDING;
    }
    if (next instanceof Chunk chunk) {
      current = chunk;
      // A cancellation discards queued chunks, so this one may come after a gap.
      return cancelled ? poll() : chunk;
    }
    end = cancelled ? CANCELLED : next;
    return end;
  }
}
