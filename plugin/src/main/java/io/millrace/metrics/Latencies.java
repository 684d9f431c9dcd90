package io.millrace.metrics;

import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;

/**
 * Recent latencies. New ones push old ones out, and time does not, so the figures of a job can
 * still be read after it.
 */
final class Latencies {
  private static final int KEPT = 10_000;
  private static final int DIGITS = 2;
  private static final long LONGEST = TimeUnit.HOURS.toMicros(1);

  private final Recorder unread = new Recorder(LONGEST, DIGITS);
  private Histogram older = new Histogram(DIGITS);
  private Histogram newer = new Histogram(DIGITS);

  /** Never waits for a reader. */
  void record(long micros) {
    unread.recordValue(Math.max(0, Math.min(micros, LONGEST)));
  }

  synchronized long micros(double percentile) {
    Histogram fresh = unread.getIntervalHistogram();
    if (fresh.getTotalCount() > 0) {
      if (newer.getTotalCount() >= KEPT) {
        older = newer;
        newer = new Histogram(DIGITS);
      }
      newer.add(fresh);
    }
    Histogram both = older.copy();
    both.add(newer);
    return both.getValueAtPercentile(percentile);
  }
}
