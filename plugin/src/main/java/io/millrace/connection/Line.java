package io.millrace.connection;

import io.millrace.membership.Descriptor;
import io.millrace.wire.Message;
import io.millrace.wire.Message.Failure;
import io.millrace.wire.RequestId;
import java.io.IOException;
import java.util.Set;

/**
 * A carrier's part of a connection. It sends requests, and gives their replies to {@link Requests}.
 */
interface Line {
  /** Makes one carrier's lines. */
  @FunctionalInterface
  interface Maker {
    Line dial(Descriptor server, Requests requests, Listener listener) throws IOException;
  }

  /** What a line tells its connection, on the loop. */
  interface Listener {
    void onOpen();

    void onRetire();

    /** Called once, whoever closed the line. */
    void onClosed(Failure why);
  }

  void send(RequestId id, Message.Request request);

  /** What UCX uses, such as "tcp/eth0". */
  default Set<String> transports() {
    return Set.of();
  }

  /** Closes the line if something has stood still that is no request. */
  default void checkDeadline() {}

  void close(Failure why);
}
