package io.millrace.tools.gain;

import io.millrace.rules.Manager;
import io.millrace.rules.ThirdParty;
import io.millrace.tools.logs.Application;
import io.millrace.tools.logs.Quantity;
import io.millrace.tools.logs.Stage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** From each stage's {@link Savings} to an application's. The method is in docs/event-logs.md. */
public final class Estimator {
  private static final double LEAST_GAIN = 1.05;
  private static final String TOO_LITTLE =
      "Millrace would save under 5% of its time, which is less than two runs differ by.";

  /** What the true gain, the ratio less one, may be as a multiple of the likeliest. */
  private static final Range DOUBT = new Range(0.5, 1.5);

  /** By how much more it may differ, as runs do. */
  private static final Range NOISE = new Range(-0.05, 0.08);

  private Estimator() {}

  public static Estimate of(Application application) {
    String ranOn = ranOn(application);
    Savings savings = new Savings(application);
    Map<Source, Double> from = new EnumMap<>(Source.class);
    double stageMillisSaved = 0;
    Range bytes = Range.NONE;
    for (Stage stage : ranOn.isEmpty() ? application.stages() : List.<Stage>of()) {
      Map<Source, Double> some = savings.taskSeconds(stage);
      some.forEach((source, seconds) -> from.merge(source, seconds, Double::sum));
      stageMillisSaved += part(sum(some), stage.taskMillis() / 1e3) * stage.millis();
      bytes = bytes.plus(savings.bytes(stage));
    }
    double busy = application.busyMillis() / 1e3;
    double taskSeconds = application.sum(Stage::taskMillis) / 1e3;
    // Stages that overlap share their time.
    double saved =
        part(stageMillisSaved, (double) application.sum(Stage::millis))
            * application.stageMillis()
            / 1e3;
    if (1 / (1 - part(saved, busy)) < LEAST_GAIN) {
      saved = 0;
      from.clear();
    }
    Range secondsSaved = around(saved, busy);
    return new Estimate(
        application.log(),
        application.id(),
        application.name(),
        job(application),
        ranOn,
        needs(application),
        busy,
        taskSeconds,
        application.sum(Quantity.BYTES_WRITTEN),
        blockSizes(application),
        speedUp(secondsSaved, busy),
        secondsSaved,
        sum(from),
        around(sum(from), taskSeconds),
        from,
        bytes,
        saved > 0 ? "" : whyNothing(application, ranOn),
        application.gaps());
  }

  static Range speedUp(Range secondsSaved, double seconds) {
    return new Range(
        1 / (1 - part(secondsSaved.low(), seconds)), 1 / (1 - part(secondsSaved.high(), seconds)));
  }

  /** The range of the seconds saved, given the likeliest figure. */
  private static Range around(double saved, double seconds) {
    if (saved == 0) {
      return Range.NONE;
    }
    Range gain = DOUBT.times(part(saved, seconds - saved)).plus(NOISE);
    double low = 1 + Math.max(0, gain.low());
    return new Range(1 - 1 / low, 1 - 1 / (1 + gain.high())).times(seconds);
  }

  /** What ran in place of stock Spark's shuffle or operators, if anything. */
  static String ranOn(Application application) {
    if (application.manager() == Manager.MILLRACE) {
      return "Millrace";
    }
    return ThirdParty.of(application.settings())
        .map(ThirdParty::toString)
        .orElse(application.manager().isStock() ? "" : application.setting(Manager.KEY, ""));
  }

  private static String whyNothing(Application application, String ranOn) {
    if (!ranOn.isEmpty()) {
      return "It ran on " + ranOn + " already.";
    }
    long shuffled = application.sum(Quantity.BYTES_WRITTEN) + application.sum(Stage::bytesRead);
    return shuffled == 0 ? "It shuffles nothing." : TOO_LITTLE;
  }

  /** Databricks gives every application the same name, but not its cluster. */
  private static String job(Application application) {
    String name =
        application.name().equals("Databricks Shell")
            ? application.setting("spark.databricks.clusterUsageTags.clusterName", "")
            : application.name();
    return name.isBlank() ? application.id() : RunMarks.masked(name);
  }

  private static List<String> needs(Application application) {
    List<String> needs = new ArrayList<>();
    if (application.javaVersion().matches("(1|9|1[0-6])\\b.*")) {
      needs.add("Java 17");
    }
    if (application.sparkVersion().matches("([012]\\.|3\\.[0-4]\\.).*")) {
      needs.add("Spark 3.5");
    }
    return needs;
  }

  static double sum(Map<Source, Double> seconds) {
    return seconds.values().stream().mapToDouble(Double::doubleValue).sum();
  }

  /** Spark records no block's own size, so each counts with the mean of its stage. */
  private static List<Long> blockSizes(Application application) {
    List<Stage> readers =
        application.stages().stream()
            .filter(stage -> stage.get(Quantity.BLOCKS_READ) > 0)
            .sorted(Comparator.comparingLong(Estimator::meanBlock))
            .toList();
    long blocks = application.sum(Quantity.BLOCKS_READ);
    return blocks == 0
        ? List.of()
        : Stream.of(0.1, 0.5, 0.9).map(share -> sizeAt(share * blocks, readers)).toList();
  }

  private static long sizeAt(double place, List<Stage> readers) {
    long passed = 0;
    int i = 0;
    while (passed < place) {
      passed += readers.get(i++).get(Quantity.BLOCKS_READ);
    }
    return meanBlock(readers.get(i - 1));
  }

  private static long meanBlock(Stage stage) {
    return stage.bytesRead() / stage.get(Quantity.BLOCKS_READ);
  }

  private static double part(double some, double all) {
    return all == 0 ? 0 : some / all;
  }
}
