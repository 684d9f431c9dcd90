package io.millrace.tools.gain;

import java.util.List;
import java.util.function.DoubleFunction;

/**
 * What one application stands to gain. Its fields are those of {@code estimate --json}.
 *
 * @param busySeconds the time in which a job or a query was under way
 * @param shuffleShare of its tasks' time
 * @param blockBytes the sizes below which a tenth, a half and nine tenths of its blocks lie
 * @param speedUp of the busy time
 * @param taskSecondsSaved the likeliest figure, by which applications are ranked
 * @param nothingToGain why; or empty, if there is something
 */
public record Estimate(
    String log,
    String id,
    String name,
    double busySeconds,
    double taskSeconds,
    double shuffleShare,
    long shuffleBytes,
    List<Long> blockBytes,
    Range speedUp,
    Range secondsSaved,
    double taskSecondsSaved,
    Range bytesSaved,
    String nothingToGain,
    List<String> warnings) {

  public record Range(double low, double high) {
    static final Range NONE = new Range(0, 0);

    Range plus(Range other) {
      return new Range(low + other.low, high + other.high);
    }

    double middle() {
      return (low + high) / 2;
    }

    Range times(double factor) {
      return new Range(low * factor, high * factor);
    }

    String text(DoubleFunction<String> unit) {
      return high == 0 ? "-" : unit.apply(low) + " to " + unit.apply(high);
    }
  }
}
