package io.millrace.metrics;

import io.millrace.api.PublicApi;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;

/** The counters and latencies of one transport. */
@PublicApi
public final class Metrics {
  private final Map<Counter, LongAdder> counters = new ConcurrentHashMap<>();
  private final Histogram requestMicros = new ConcurrentHistogram(2);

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
    requestMicros.recordValue(TimeUnit.NANOSECONDS.toMicros(nanos));
  }

  /** The time from a request to its reply, at a percentile from 0 to 100. */
  public Duration requestLatency(double percentile) {
    return Duration.ofNanos(
        TimeUnit.MICROSECONDS.toNanos(requestMicros.getValueAtPercentile(percentile)));
  }

  private LongAdder adder(Counter counter) {
    return counters.computeIfAbsent(counter, unused -> new LongAdder());
  }
}
