package io.millrace.metrics;

import io.millrace.api.PublicApi;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;

/** The counters and latencies of one transport. Recording never waits for a reader. */
@PublicApi
public final class Metrics {
  private final Map<Counter, LongAdder> counters = new ConcurrentHashMap<>();
  private final Latencies requests = new Latencies();
  private final Set<String> transports = ConcurrentHashMap.newKeySet();

  public void increment(Counter counter) {
    add(counter, 1);
  }

  public void add(Counter counter, long amount) {
    adder(counter).add(amount);
  }

  public long get(Counter counter) {
    return adder(counter).sum();
  }

  /** Records the time from a request to its reply. */
  public void recordRequest(long nanos) {
    long micros = TimeUnit.NANOSECONDS.toMicros(nanos);
    requests.record(micros);
    increment(Counter.REQUESTS_ANSWERED);
    add(Counter.REQUEST_MICROS, micros);
  }

  /**
   * The time from a request to its reply, at a percentile from 0 to 100. It covers at least the
   * last 10,000 requests, and all since the call before. It is zero before the first reply.
   */
  public Duration requestLatency(double percentile) {
    return Duration.ofNanos(TimeUnit.MICROSECONDS.toNanos(requests.micros(percentile)));
  }

  /** Records what UCX chose for a new connection. */
  public void recordTransports(Set<String> chosen) {
    transports.addAll(chosen);
  }

  /** All that UCX has chosen to read from peers, such as "tcp/eth0". */
  public Set<String> transports() {
    return Set.copyOf(transports);
  }

  private LongAdder adder(Counter counter) {
    return counters.computeIfAbsent(counter, unused -> new LongAdder());
  }
}
