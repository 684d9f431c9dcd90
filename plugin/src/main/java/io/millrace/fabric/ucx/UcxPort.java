package io.millrace.fabric.ucx;

import io.millrace.fabric.Port;
import io.millrace.wire.Bytes;
import io.millrace.wire.Digest;
import java.util.List;

/** A server's workers, which stay open without links. The first is the network's. */
public final class UcxPort implements Port {
  private final List<Worker> workers;
  private final Bytes address;
  private final Digest digest;

  UcxPort(Worker network) {
    this(List.of(network), new PortAddress(network.address(), Bytes.EMPTY, Bytes.EMPTY));
  }

  UcxPort(Worker network, Worker shared, Bytes neighbourhood) {
    this(
        List.of(network, shared),
        new PortAddress(network.address(), shared.address(), neighbourhood));
  }

  private UcxPort(List<Worker> workers, PortAddress address) {
    this.workers = workers;
    this.address = address.pack();
    this.digest = workers.get(0).digest();
    listen((header, body, back) -> {});
  }

  /** What a peer must have in common with us before it dials this port. */
  public Digest digest() {
    return digest;
  }

  @Override
  public Bytes address() {
    return address;
  }

  @Override
  public void listen(Greeter greeter) {
    workers.forEach(worker -> worker.listen(greeter));
  }
}
