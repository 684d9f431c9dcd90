package io.millrace.tools.gain;

import io.millrace.tools.logs.Application;
import io.millrace.tools.logs.Quantity;
import io.millrace.tools.logs.Stage;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Whether the second side is faster. The rules are in docs/event-logs.md.
 *
 * @param result "faster", "slower" or "too noisy to tell"
 * @param speedUp the first side's median time, divided by the second's
 * @param control the same for the tasks that Millrace cannot change; null if there are too few
 */
public record Verdict(
    String result, String why, double speedUp, Range interval, @Nullable Double control) {
  static final String NOISY = "too noisy to tell";
  private static final int ENOUGH_RUNS = 3;

  /** What a difference must exceed, with enough runs and with fewer. */
  private static final double MARGIN = 1.02;

  private static final double MARGIN_OF_FEW = 1.25;

  /** Of the tasks' time. A shorter control would be noise itself. */
  private static final double LEAST_CONTROL = 0.05;

  /** Another plan may move a few rows less for the same answer. */
  private static final double MOST_FEWER_ROWS = 0.05;

  static Verdict of(Runs runs) {
    Samples before = Samples.of(runs.before, Application::busyMillis);
    Samples after = Samples.of(runs.after, Application::busyMillis);
    double speedUp = before.over(after);
    Range interval = before.intervalOver(after);
    Double control = control(runs);
    String doubt = doubt(runs, speedUp, interval, control);
    if (!doubt.isEmpty()) {
      return new Verdict(NOISY, doubt, speedUp, interval, control);
    }
    String why =
        control == null
            ? "The runs of each side agree, and so does their tasks' work."
            : "The tasks' work agrees, and stages without a shuffle or a sort ran at %s."
                .formatted(Units.ratio(control));
    return new Verdict(speedUp > 1 ? "faster" : "slower", why, speedUp, interval, control);
  }

  /** Why the difference proves nothing; or empty. */
  private static String doubt(Runs runs, double speedUp, Range interval, @Nullable Double control) {
    boolean few = Math.min(runs.before.size(), runs.after.size()) < ENOUGH_RUNS;
    String more = " Give three runs or more on each side, run in turn.";
    if (runs.stages.isEmpty()) {
      return "The two sides have no stage in common.";
    }
    if (isStock(runs.before) && isStock(runs.after)) {
      return "Neither side ran on Millrace, so any difference has another cause.";
    }
    if (isMixed(runs.before) || isMixed(runs.after)) {
      return "The runs of one side did not all have the same shuffle.";
    }
    // From here on, above 1 is the way that the time went.
    double sign = speedUp > 1 ? 1 : -1;
    double rows =
        Samples.of(runs.before, Verdict::rows).over(Samples.of(runs.after, Verdict::rows));
    double fewerRows = 1 - 1 / Math.pow(rows, sign);
    if (fewerRows > MOST_FEWER_ROWS) {
      return "The faster side handled %s fewer rows, so it ended early, or had other input or another plan."
          .formatted(Units.percent(fewerRows));
    }
    if (few && control == null) {
      return "Nothing shows how much runs differ anyway." + more;
    }
    double least = speedUp > 1 ? interval.low() : 1 / interval.high();
    double margin = few ? MARGIN_OF_FEW : MARGIN;
    if (least < margin) {
      return few
          ? "So few runs may differ by a quarter anyway." + more
          : "The sides differ no more than the runs of one side do.";
    }
    if (control != null && least / Math.pow(control, sign) < margin) {
      return "Stages without a shuffle or a sort ran at %s too, so the hosts or the data differed."
          .formatted(Units.ratio(control));
    }
    double work =
        Samples.of(runs.before, Verdict::work).over(Samples.of(runs.after, Verdict::work));
    if (Math.pow(work, sign) <= 1) {
      return "The tasks' processor time and their waits for the shuffle give %s, so the time went elsewhere."
          .formatted(Units.ratio(work));
    }
    return "";
  }

  private static boolean isMixed(List<Application> side) {
    return side.stream().map(Estimator::ranOn).distinct().count() > 1;
  }

  /** One more than there are, so that a run without any has a ratio too. */
  private static double rows(Application run) {
    return 1.0 + run.sum(stage -> Matching.rows(stage).stream().mapToLong(Long::longValue).sum());
  }

  private static boolean isStock(List<Application> side) {
    return side.stream().allMatch(run -> run.manager().isStock());
  }

  /**
   * The seconds that a shuffle can change. A wait for a slot or for the input is not among them.
   */
  private static double work(Application run) {
    return (run.sum(Quantity.CPU_NANOS) + run.sum(Quantity.WRITE_NANOS)) / 1e9
        + (run.sum(Quantity.FETCH_WAIT_MILLIS) + run.sum(Stage::lostMillis)) / 1e3;
  }

  private static @Nullable Double control(Runs runs) {
    List<Runs.Matched> stages = runs.control();
    Samples before = taskMillis(stages, Runs.Matched::before, runs.before.size());
    double all = Samples.of(runs.before, run -> run.sum(Stage::taskMillis)).median();
    return before.median() <= LEAST_CONTROL * all
        ? null
        : before.over(taskMillis(stages, Runs.Matched::after, runs.after.size()));
  }

  private static Samples taskMillis(
      List<Runs.Matched> stages, Function<Runs.Matched, List<Stage>> side, int runs) {
    return new Samples(
        IntStream.range(0, runs)
            .mapToDouble(
                run ->
                    stages.stream()
                        .mapToDouble(each -> side.apply(each).get(run).taskMillis())
                        .sum())
            .toArray());
  }
}
