package io.millrace.spark.report;

/**
 * The fallbacks for one reason.
 *
 * @param count how often a task turned to Spark's fetcher for a peer
 * @param blocks how many blocks that left to Spark's fetcher
 * @param example the message of one of them
 */
public record Fallbacks(long count, long blocks, String example) {

  public Fallbacks plus(Fallbacks later) {
    return new Fallbacks(count + later.count, blocks + later.blocks, later.example);
  }
}
