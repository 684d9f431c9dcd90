package io.millrace.carrier;

import io.millrace.log.Loggers;
import io.millrace.metrics.Counter;
import io.millrace.metrics.Metrics;
import io.millrace.wire.Cause;
import io.millrace.wire.Message.Failure;
import io.millrace.wire.ProtocolException;
import java.util.function.Consumer;

/** Work that is done for a peer, and whose failure ends the connection to it. */
@FunctionalInterface
public interface PeerWork {
  void run() throws ProtocolException;

  default void runOr(Consumer<Failure> close, Metrics metrics) {
    try {
      run();
    } catch (ProtocolException e) {
      metrics.increment(Counter.PROTOCOL_ERRORS);
      close.accept(
          new Failure(Cause.PROTOCOL_ERROR, "the protocol was broken by " + e.getMessage()));
    } catch (RuntimeException | Error e) {
      close.accept(unexpected(e));
    }
  }

  /** Logs what was thrown. */
  static Failure unexpected(Throwable thrown) {
    Loggers.of(PeerWork.class).error("Unexpected exception; closing the connection.", thrown);
    return new Failure(Cause.INTERNAL_ERROR, thrown.toString());
  }
}
