package io.millrace.carrier.ucx.jucx;

import io.millrace.carrier.Completion;
import io.millrace.carrier.ucx.Link;
import io.millrace.carrier.ucx.Offer;
import io.millrace.memory.Window;
import io.millrace.wire.Bytes;
import io.millrace.wire.Header;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The one link of a shared-memory worker.
 *
 * <p>A receiver copies a rendezvous straight from the sender's window, and nothing can revoke that.
 * One that thaws late would read a window that has been reused. So a receive succeeds only when the
 * sender has confirmed that it waited for the copy.
 */
final class SharedLink implements Link {
  private final Worker worker;
  private final UcxLink link;
  private final Map<Long, Receive> receives = new HashMap<>();
  private long sent;
  private long offered;
  private boolean closed;

  SharedLink(Worker worker, Bytes peer, Listener listener) throws IOException {
    this.worker = worker;
    this.link = worker.dial(peer, new Events(listener));
    link.afterClose(this::onClosed);
    worker.on(Signal.INTACT, number -> onIntact(ByteBuffer.wrap(number.toArray()).getLong()));
  }

  /** Lets the peer dial back. */
  void tellAddress() {
    link.signal(Signal.ADDRESS, worker.address());
  }

  @Override
  public Bytes localAddress() {
    return link.localAddress();
  }

  @Override
  public Set<String> transports() {
    return link.transports();
  }

  @Override
  public void send(Header header, Window body, int length, Mode mode, Completion done) {
    if (mode != Mode.RENDEZVOUS) {
      // Not UCX's choice, since both ends count each rendezvous.
      link.send(header, body, length, Mode.EAGER, done);
      return;
    }
    Bytes number = new Bytes(ByteBuffer.allocate(Long.BYTES).putLong(++sent).array());
    link.send(
        header,
        body,
        length,
        mode,
        succeeded -> {
          if (succeeded) {
            link.signal(Signal.INTACT, number);
          }
          done.onComplete(succeeded);
        });
  }

  @Override
  public void close() {
    link.close();
  }

  private void onClosed() {
    closed = true;
    List.copyOf(receives.values()).forEach(Receive::settle);
  }

  private void onIntact(long number) {
    Receive receive = receives.get(number);
    if (receive != null) { // Or else it was declined.
      receive.intact = true;
      receive.settle();
    }
  }

  private final class Receive implements Offer {
    private final long number = ++offered;
    private final Offer offer;
    private Completion done = unused -> {};
    private boolean ended;
    private boolean copied;
    private boolean intact;

    Receive(Offer offer) {
      this.offer = offer;
    }

    @Override
    public long length() {
      return offer.length();
    }

    @Override
    public void receive(Window target, Completion whenDone) {
      done = whenDone;
      receives.put(number, this);
      offer.receive(
          target,
          succeeded -> {
            ended = true;
            copied = succeeded;
            settle();
          });
    }

    @Override
    public void decline() {
      offer.decline();
    }

    void settle() {
      if (ended && (!copied || intact || closed) && receives.remove(number) != null) {
        done.onComplete(copied && intact);
      }
    }
  }

  private final class Events implements Listener {
    private final Listener owner;

    Events(Listener owner) {
      this.owner = owner;
    }

    @Override
    public void onUp() {
      owner.onUp();
    }

    @Override
    public void onEager(Header header, ByteBuffer body) {
      owner.onEager(header, body);
    }

    @Override
    public void onRendezvous(Header header, Offer offer) {
      owner.onRendezvous(header, new Receive(offer));
    }

    @Override
    public void onBroken(String reason) {
      owner.onBroken(reason);
    }

    @Override
    public void onRetire() {
      owner.onRetire();
    }
  }
}
