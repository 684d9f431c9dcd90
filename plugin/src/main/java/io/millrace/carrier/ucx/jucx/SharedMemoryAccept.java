package io.millrace.carrier.ucx.jucx;

import io.millrace.carrier.ucx.Link;
import io.millrace.carrier.ucx.Offer;
import io.millrace.carrier.ucx.Port;
import io.millrace.wire.Bytes;
import io.millrace.wire.Header;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A server's link to a neighbour that has knocked. It is a stranger's until it is dialled back. */
final class SharedMemoryAccept implements Link.Listener {
  private final Worker worker;
  private final Port.Greeter greeter;
  private final SharedLink link;
  private Link.@Nullable Listener owner;

  SharedMemoryAccept(Worker worker, Bytes reader, Port.Greeter greeter) throws IOException {
    this.worker = worker;
    this.greeter = greeter;
    this.link = new SharedLink(worker, reader, this);
  }

  void closeIfUnclaimed() {
    if (owner == null) {
      link.close();
    }
  }

  @Override
  public void onUp() {
    link.tellAddress();
  }

  @Override
  public void onEager(Header header, ByteBuffer body) {
    if (owner == null) {
      greeter.onStranger(header, body, (address, listener) -> claim(listener));
    } else {
      owner.onEager(header, body);
    }
  }

  @Override
  public void onRendezvous(Header header, Offer offer) {
    if (owner == null) {
      offer.decline();
    } else {
      owner.onRendezvous(header, offer);
    }
  }

  @Override
  public void onBroken(String reason) {
    if (owner == null) {
      link.close();
    } else {
      owner.onBroken(reason);
    }
  }

  @Override
  public void onRetire() {}

  private Link claim(Link.Listener listener) {
    owner = listener;
    worker.later(listener::onUp);
    return link;
  }
}
