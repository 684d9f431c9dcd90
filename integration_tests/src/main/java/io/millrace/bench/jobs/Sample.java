package io.millrace.bench.jobs;

/**
 * One run of a job.
 *
 * @param mapSeconds the summed run time of the tasks that write a shuffle and read none
 * @param reduceSeconds the summed run time of the tasks that read one
 * @param directBytes the most off-heap buffer memory that an executor was seen to hold
 * @param transport what carried the remote bytes
 */
record Sample(
    String answer,
    double seconds,
    double mapSeconds,
    double reduceSeconds,
    long writtenBytes,
    long remoteBytes,
    long directBytes,
    String transport) {

  Sample plus(Sample other) {
    return new Sample(
        "",
        seconds + other.seconds,
        mapSeconds + other.mapSeconds,
        reduceSeconds + other.reduceSeconds,
        writtenBytes + other.writtenBytes,
        remoteBytes + other.remoteBytes,
        Math.max(directBytes, other.directBytes),
        remoteBytes > 0 ? transport : other.transport);
  }
}
