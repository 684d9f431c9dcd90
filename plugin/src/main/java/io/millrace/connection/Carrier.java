package io.millrace.connection;

import io.millrace.config.Settings;
import io.millrace.metrics.Counter;

/** The ways to move windows between two peers, the preferred one first. */
public enum Carrier {
  UCX("UCX", 1, Counter.CONNECTIONS_OPENED, Counter.CONNECTIONS_FAILED),
  /** Spark's network library. */
  NETTY(
      "the Netty carrier",
      3,
      Counter.NETTY_CARRIER_CONNECTIONS_OPENED,
      Counter.NETTY_CARRIER_CONNECTIONS_FAILED);

  /** Over TCP, the Netty carrier is the faster from blocks of this size: see docs/benchmarks.md. */
  public static final int CHANGEOVER_BYTES = 8 * 1024;

  final Counter opened;
  final Counter failed;
  private final String words;
  private final int depth;

  Carrier(String words, int depth, Counter opened, Counter failed) {
    this.words = words;
    this.depth = depth;
    this.opened = opened;
    this.failed = failed;
  }

  public boolean isAllowedBy(Settings settings) {
    String forced =
        settings.get(Settings.FALLBACK_ENABLED) ? settings.get(Settings.CARRIER) : "ucx";
    return forced.equals("auto") || forced.equalsIgnoreCase(name());
  }

  /**
   * How many times as many windows it needs in flight as UCX. Netty's threads stand between the
   * loops and the socket, and the link runs empty while they wait for a core.
   */
  public int depth() {
    return depth;
  }

  /** What follows a peer's name in a message. UCX goes without saying. */
  String afterAName() {
    return this == UCX ? "" : ", over " + words;
  }

  /** Its name in a sentence. */
  public String words() {
    return words;
  }
}
