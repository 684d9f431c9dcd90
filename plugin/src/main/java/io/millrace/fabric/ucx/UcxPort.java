package io.millrace.fabric.ucx;

import io.millrace.fabric.Port;
import io.millrace.wire.Bytes;
import io.millrace.wire.Digest;

/** A server's worker, which stays open without links. */
public final class UcxPort implements Port {
  private final Worker worker;
  private final Digest digest;

  UcxPort(Worker worker) {
    this.worker = worker;
    this.digest = worker.digest();
    listen((header, body, back) -> {});
  }

  /** What a peer must have in common with us before it dials this port. */
  public Digest digest() {
    return digest;
  }

  @Override
  public Bytes address() {
    return worker.address();
  }

  @Override
  public void listen(Greeter greeter) {
    worker.listen(greeter);
  }
}
