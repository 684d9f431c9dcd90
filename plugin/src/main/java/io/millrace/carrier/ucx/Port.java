package io.millrace.carrier.ucx;

import io.millrace.wire.Bytes;
import io.millrace.wire.Header;
import java.nio.ByteBuffer;

/** The place where a server is reached. */
public interface Port {

  Bytes address();

  /** False for good once it has lost a listening socket. */
  default boolean accepts() {
    return true;
  }

  /** Starts to pass on the messages of peers that have no link yet. */
  void listen(Greeter greeter);

  /** Hears from peers that have no link yet. Only their eager messages get this far. */
  @FunctionalInterface
  interface Greeter {
    /** {@code back} makes the link on which this peer's further messages arrive. */
    void onStranger(Header header, ByteBuffer body, Dialer back);
  }
}
