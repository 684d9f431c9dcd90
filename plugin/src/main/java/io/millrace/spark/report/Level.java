package io.millrace.spark.report;

/** What an executor measures once a second. Unlike a counter, a level may fall. */
public enum Level {
  FETCHING_WINDOWS_IN_USE("The bytes that fetches have asked for or hold, counted in windows."),
  SERVING_WINDOWS_IN_USE("Windows that are taken for serving."),
  PEERS_CONNECTED("Peers with an open connection from this reader."),
  PEERS_CONNECTING("Peers that it is looking up or greeting."),
  PEERS_DISCONNECTED("Peers whose connection has lately failed or closed."),
  RECEIVED_BYTES_PER_SECOND("Block bytes that arrived in the last second."),
  SENT_BYTES_PER_SECOND("Block bytes that left in the last second."),
  PEAK_RECEIVED_BYTES_PER_SECOND("The most that has arrived in one second."),
  PEAK_SENT_BYTES_PER_SECOND("The most that has left in one second."),
  LATENCY_P50_MICROS("The median time from a request to its reply."),
  LATENCY_P99_MICROS("Its 99th percentile."),
  LATENCY_MAX_MICROS("Its maximum.");

  private final String meaning;

  Level(String meaning) {
    this.meaning = meaning;
  }

  public String meaning() {
    return meaning;
  }

  /** The level of two executors together. Peaks and percentiles do not add up. */
  long combine(long one, long other) {
    return switch (this) {
      case PEAK_RECEIVED_BYTES_PER_SECOND,
          PEAK_SENT_BYTES_PER_SECOND,
          LATENCY_P50_MICROS,
          LATENCY_P99_MICROS,
          LATENCY_MAX_MICROS ->
          Math.max(one, other);
      default -> one + other;
    };
  }
}
