package io.millrace.carrier.ucx.jucx;

import io.millrace.carrier.Completion;
import io.millrace.carrier.ucx.Link;
import io.millrace.carrier.ucx.Offer;
import io.millrace.memory.Window;
import io.millrace.wire.Bytes;
import io.millrace.wire.Header;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A reader's link to a neighbour. It leaves its worker's address at the server's door, and dials
 * the worker that answers. If none does, it dials the network.
 */
final class SharedMemoryDial implements Link {
  private final Worker worker;
  private final Listener listener;
  private final Attempt network;
  private final UcxLink door;
  private final Queue<Runnable> earlySends = new ArrayDeque<>();
  private @Nullable Link link;
  private boolean knocking = true;

  /** Makes a link to the server. */
  interface Attempt {
    Link connect() throws IOException;
  }

  SharedMemoryDial(Worker worker, Bytes doorAddress, Listener listener, Attempt network)
      throws IOException {
    this.worker = worker;
    this.listener = listener;
    this.network = network;
    this.door = worker.dial(doorAddress, new DoorEvents());
    worker.on(Signal.ADDRESS, server -> goOn(() -> new SharedLink(worker, server, listener)));
  }

  /** Turns to the network, unless the server has answered. */
  void giveUp() {
    if (knocking) {
      SharedMemory.giveUp(new IOException("a neighbour did not answer there."));
      goOn(network);
    }
  }

  @Override
  public Bytes localAddress() {
    return link == null ? worker.address() : link.localAddress();
  }

  @Override
  public Set<String> transports() {
    return link == null ? Set.of() : link.transports();
  }

  @Override
  public void send(Header header, Window body, int length, Mode mode, Completion done) {
    if (knocking) {
      earlySends.add(() -> send(header, body, length, mode, done));
    } else if (link == null) {
      worker.later(() -> done.onComplete(false));
    } else {
      link.send(header, body, length, mode, done);
    }
  }

  @Override
  public void close() {
    stopKnocking();
    if (link != null) {
      link.close();
    }
  }

  private void goOn(Attempt next) {
    if (knocking) {
      try {
        link = next.connect();
      } catch (IOException e) {
        listener.onBroken(String.valueOf(e.getMessage()));
      }
      stopKnocking();
    }
  }

  private void stopKnocking() {
    knocking = false;
    door.close();
    while (!earlySends.isEmpty()) {
      earlySends.remove().run();
    }
  }

  /** The door never answers. */
  private final class DoorEvents implements Listener {
    @Override
    public void onUp() {
      door.signal(Signal.ADDRESS, worker.address());
    }

    @Override
    public void onEager(Header header, ByteBuffer body) {}

    @Override
    public void onRendezvous(Header header, Offer offer) {
      offer.decline();
    }

    @Override
    public void onBroken(String reason) {
      giveUp();
    }

    @Override
    public void onRetire() {}
  }
}
