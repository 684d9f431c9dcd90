package io.millrace.bench.jobs;

import java.util.List;
import org.apache.commons.math3.stat.StatUtils;

/**
 * One run of a job.
 *
 * @param mapSeconds the summed run time of the tasks that write a shuffle and read none
 * @param reduceSeconds the summed run time of the tasks that read one
 * @param processorSeconds the processor time of all tasks' own threads
 * @param directBytes the most off-heap buffer memory that an executor was seen to hold
 * @param transport what carried the remote bytes
 */
record Sample(
    String answer,
    double seconds,
    double mapSeconds,
    double reduceSeconds,
    double processorSeconds,
    long writtenBytes,
    long remoteBytes,
    long directBytes,
    String transport) {

  /** The totals of several jobs, but the geometric mean of their whole times. */
  static Sample mean(List<Sample> jobs) {
    Sample total = jobs.stream().reduce(Sample::plus).orElseThrow();
    return new Sample(
        "",
        StatUtils.geometricMean(jobs.stream().mapToDouble(Sample::seconds).toArray()),
        total.mapSeconds,
        total.reduceSeconds,
        total.processorSeconds,
        total.writtenBytes,
        total.remoteBytes,
        total.directBytes,
        total.transport);
  }

  Sample plus(Sample other) {
    return new Sample(
        "",
        seconds + other.seconds,
        mapSeconds + other.mapSeconds,
        reduceSeconds + other.reduceSeconds,
        processorSeconds + other.processorSeconds,
        writtenBytes + other.writtenBytes,
        remoteBytes + other.remoteBytes,
        Math.max(directBytes, other.directBytes),
        remoteBytes > 0 ? transport : other.transport);
  }
}
