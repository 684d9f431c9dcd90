package io.millrace.carrier;

import io.millrace.wire.Message;
import io.millrace.wire.Message.Failure;
import io.millrace.wire.RequestId;
import java.util.Set;

/** A carrier's own part of a {@link Connection}. Loop-confined. */
public interface Client {
  /** What a client tells its connection. */
  interface Listener {
    void onOpen();

    /** The carrier needs the client's resources, so it should be closed once it is idle. */
    void onRetire();

    /** Called once, whoever closed the client. */
    void onClosed(Failure why);
  }

  void send(RequestId id, Message.Request request);

  /** Whether late replies are due to a busy server, and no other path would bring them sooner. */
  boolean isWorthWaitingFor();

  /** What UCX uses, such as "tcp/eth0". */
  default Set<String> transports() {
    return Set.of();
  }

  /** Checks the carrier's own deadlines. */
  default void tick() {}

  void close(Failure why);
}
