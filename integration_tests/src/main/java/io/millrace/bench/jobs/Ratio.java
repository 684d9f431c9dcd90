package io.millrace.bench.jobs;

import java.util.List;
import org.apache.commons.math3.distribution.TDistribution;
import org.apache.commons.math3.stat.descriptive.SummaryStatistics;

/**
 * How many times faster than a baseline: the geometric mean over the rounds, with its 95%
 * confidence interval. Pairing by round cancels slow changes in the machine's speed.
 *
 * @param low NaN after a single round, as is {@code high}
 */
record Ratio(double mean, double low, double high) {

  static Ratio of(List<Double> baseline, List<Double> seconds) {
    SummaryStatistics logs = new SummaryStatistics();
    for (int round = 0; round < seconds.size(); round++) {
      logs.addValue(Math.log(baseline.get(round) / seconds.get(round)));
    }
    double rounds = seconds.size();
    double margin =
        rounds < 2
            ? Double.NaN
            : new TDistribution(rounds - 1).inverseCumulativeProbability(0.975)
                * logs.getStandardDeviation()
                / Math.sqrt(rounds);
    double mean = logs.getMean();
    return new Ratio(Math.exp(mean), Math.exp(mean - margin), Math.exp(mean + margin));
  }
}
