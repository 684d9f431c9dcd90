package io.millrace.carrier;

import io.millrace.membership.Descriptor;
import io.millrace.metrics.Counter;

/** The two carriers, the preferred one first. */
public enum CarrierKind {
  UCX("UCX", Counter.CONNECTIONS_OPENED, Counter.CONNECTIONS_FAILED),
  /** Spark's network library. */
  NETTY(
      "the Netty carrier",
      Counter.NETTY_CARRIER_CONNECTIONS_OPENED,
      Counter.NETTY_CARRIER_CONNECTIONS_FAILED);

  final Counter opened;
  final Counter failed;
  private final String words;

  CarrierKind(String words, Counter opened, Counter failed) {
    this.words = words;
    this.opened = opened;
    this.failed = failed;
  }

  public boolean isOfferedBy(Descriptor peer) {
    return this == UCX ? !peer.address().isEmpty() : peer.nettyPort() != 0;
  }

  /** Its name in a sentence. */
  public String words() {
    return words;
  }
}
