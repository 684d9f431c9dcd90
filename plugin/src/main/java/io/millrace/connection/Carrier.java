package io.millrace.connection;

import io.millrace.config.Settings;
import io.millrace.metrics.Counter;

/** The ways to move windows between two peers, the preferred one first. */
public enum Carrier {
  UCX("UCX", Counter.CONNECTIONS_OPENED, Counter.CONNECTIONS_FAILED),
  /** Spark's network library. */
  NETTY(
      "the Netty carrier",
      Counter.NETTY_CARRIER_CONNECTIONS_OPENED,
      Counter.NETTY_CARRIER_CONNECTIONS_FAILED);

  final Counter opened;
  final Counter failed;
  private final String words;

  Carrier(String words, Counter opened, Counter failed) {
    this.words = words;
    this.opened = opened;
    this.failed = failed;
  }

  public boolean isAllowedBy(Settings settings) {
    String forced =
        settings.get(Settings.FALLBACK_ENABLED) ? settings.get(Settings.CARRIER) : "ucx";
    return forced.equals("auto") || forced.equalsIgnoreCase(name());
  }

  /** Its name in a sentence. */
  public String words() {
    return words;
  }
}
