package io.millrace.tools.scenario;

import java.util.Collections;
import java.util.List;
import java.util.OptionalDouble;

/** The samples of one measure on one path. */
record Figure(Measure measure, String path, String transport, List<Double> samples) {

  double median() {
    List<Double> sorted = samples.stream().sorted().toList();
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
  }

  double min() {
    return Collections.min(samples);
  }

  double max() {
    return Collections.max(samples);
  }

  /** Above 1 is faster than the baseline, for a time as for a throughput. */
  OptionalDouble ratioTo(Figure baseline) {
    return switch (measure.unit()) {
      case MB_PER_S -> OptionalDouble.of(median() / baseline.median());
      case MICROSECONDS -> OptionalDouble.of(baseline.median() / median());
      case PERCENT_OF_A_CORE -> OptionalDouble.empty();
    };
  }
}
