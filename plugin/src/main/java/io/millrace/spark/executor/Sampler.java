package io.millrace.spark.executor;

import io.millrace.carrier.PeerState;
import io.millrace.metrics.Counter;
import io.millrace.metrics.Metrics;
import io.millrace.spark.report.Level;
import io.millrace.transport.State;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BinaryOperator;

/** Measures the levels of a transport. One thread calls it. */
final class Sampler {
  private final Metrics metrics;
  private final Rate received = new Rate();
  private final Rate sent = new Rate();

  Sampler(Metrics metrics) {
    this.metrics = metrics;
  }

  Map<Level, Long> sample(State state) {
    Map<Level, Long> levels = new EnumMap<>(Level.class);
    levels.put(Level.FETCHING_WINDOWS_IN_USE, (long) state.fetchingWindowsInUse());
    levels.put(Level.SERVING_WINDOWS_IN_USE, (long) state.servingWindowsInUse());
    // A peer counts once, by the better of its two connections.
    Map<String, Level> peers = new HashMap<>();
    state
        .peers()
        .forEach(
            peer ->
                peers.merge(peer.peer(), levelOf(peer), BinaryOperator.minBy(Level::compareTo)));
    peers.values().forEach(level -> levels.merge(level, 1L, Long::sum));
    received.advanceTo(
        metrics.get(Counter.RENDEZVOUS_BYTES_RECEIVED)
            + metrics.get(Counter.NETTY_CARRIER_BYTES_RECEIVED));
    sent.advanceTo(Counter.bytesSent(metrics::get));
    levels.put(Level.RECEIVED_BYTES_PER_SECOND, received.perSecond);
    levels.put(Level.SENT_BYTES_PER_SECOND, sent.perSecond);
    levels.put(Level.PEAK_RECEIVED_BYTES_PER_SECOND, received.peak);
    levels.put(Level.PEAK_SENT_BYTES_PER_SECOND, sent.peak);
    levels.put(Level.LATENCY_P50_MICROS, micros(50));
    levels.put(Level.LATENCY_P99_MICROS, micros(99));
    levels.put(Level.LATENCY_MAX_MICROS, micros(100));
    return levels;
  }

  private static Level levelOf(PeerState peer) {
    return switch (peer.state()) {
      case LOOKING_UP, GREETING -> Level.PEERS_CONNECTING;
      case OPEN, RETIRING -> Level.PEERS_CONNECTED;
      case CLOSED -> Level.PEERS_DISCONNECTED;
    };
  }

  private long micros(double percentile) {
    return TimeUnit.MICROSECONDS.convert(metrics.requestLatency(percentile));
  }

  private static final class Rate {
    private long total;
    private long at = System.nanoTime();
    private long perSecond;
    private long peak;

    void advanceTo(long newTotal) {
      long now = System.nanoTime();
      perSecond = (long) ((newTotal - total) * 1e9 / Math.max(1, now - at));
      peak = Math.max(peak, perSecond);
      total = newTotal;
      at = now;
    }
  }
}
