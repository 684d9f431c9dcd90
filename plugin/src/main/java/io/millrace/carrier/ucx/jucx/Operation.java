package io.millrace.carrier.ucx.jucx;

import io.millrace.log.Loggers;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.openucx.jucx.UcxCallback;
import org.openucx.jucx.ucp.UcpRequest;
import org.slf4j.Logger;

/** One send, receive or flush. It completes once, though JUCX may both call back and throw. */
final class Operation extends UcxCallback {
  private static final Logger LOG = Loggers.of(Operation.class);

  private final Executor events;
  private final BiConsumer<Operation, Boolean> done;
  private boolean completed;

  Operation(Executor events, BiConsumer<Operation, Boolean> done) {
    this.events = events;
    this.done = done;
  }

  /** Makes the JUCX call that starts this operation. */
  void start(Consumer<UcxCallback> call) {
    try {
      call.accept(this);
    } catch (RuntimeException e) {
      // On a dead endpoint this may be a NullPointerException from inside JUCX.
      LOG.debug("A UCX operation failed as it started.", e);
      complete(false);
    }
  }

  void complete(boolean succeeded) {
    if (!completed) {
      completed = true;
      events.execute(() -> done.accept(this, succeeded));
    }
  }

  @Override
  public void onSuccess(UcpRequest request) {
    complete(true);
  }

  @Override
  public void onError(int status, String message) {
    complete(false);
  }
}
