package io.millrace.carrier.ucx;

import io.millrace.carrier.Completion;
import io.millrace.memory.Window;
import io.millrace.wire.Bytes;
import io.millrace.wire.Header;
import java.nio.ByteBuffer;
import java.util.Set;

/** A two-way path to one peer. */
public interface Link {

  /** How a body travels. */
  enum Mode {
    /** As the fabric thinks best for its size. */
    AUTO,
    EAGER,
    RENDEZVOUS
  }

  /** What a link tells its owner. After {@link #close} it tells nothing more. */
  interface Listener {
    /** The link has connected. Until now, a send would have kept its window waiting. */
    default void onUp() {}

    /** The body came with its header. It is at most {@code Limits.CONTROL_BYTES} long. */
    void onEager(Header header, ByteBuffer body);

    /** The body waits at the sender. The listener must receive or decline it, now or later. */
    void onRendezvous(Header header, Offer offer);

    /** The link is of no further use, and the listener must close it. */
    void onBroken(String reason);

    /** The fabric needs the link's resources: the listener should close it once it is idle. */
    void onRetire();
  }

  /** The address at which the peer can dial back, once the link is up. */
  Bytes localAddress();

  /** The transports in use, such as "tcp/eth0"; empty until the link is up. */
  Set<String> transports();

  /** Sends the start of a window, which belongs to the fabric until {@code done} is called. */
  void send(Header header, Window body, int length, Mode mode, Completion done);

  /** Closes at once, and may be repeated. Each operation under way still gets its completion. */
  void close();
}
