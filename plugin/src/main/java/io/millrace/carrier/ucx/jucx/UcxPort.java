package io.millrace.carrier.ucx.jucx;

import io.millrace.carrier.ucx.Port;
import io.millrace.wire.Bytes;
import io.millrace.wire.Digest;
import java.util.function.Consumer;

/** A server's workers, which stay open without links. */
public final class UcxPort implements Port {
  private final Worker network;
  private final Listeners listeners;
  private final Bytes address;
  private final Consumer<Greeter> door;

  /** {@code door} passes a greeter on to shared memory. */
  UcxPort(Worker network, Listeners listeners, PortAddress address, Consumer<Greeter> door) {
    this.network = network;
    this.listeners = listeners;
    this.address = address.pack();
    this.door = door;
    listen((header, body, back) -> {});
  }

  public Digest digest() {
    return network.digest();
  }

  @Override
  public boolean accepts() {
    return listeners.areOpen();
  }

  @Override
  public Bytes address() {
    return address;
  }

  @Override
  public void listen(Greeter greeter) {
    network.listen(greeter);
    door.accept(greeter);
  }
}
