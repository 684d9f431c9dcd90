package io.millrace.spark.report;

import io.millrace.log.Text;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Work that Millrace did not speed up, for one reason.
 *
 * @param why a sentence
 * @param tasks how many it held for; 0 where no task is concerned, as for a plan
 */
public record Omission(Part part, String why, long tasks) {
  /** What was left out. The summary in the event log has these names. */
  public enum Part {
    WRITER,
    COLUMNS,
    SORT_IN_PLAN,
    SORT_IN_TASK
  }

  /** One for each reason, in the order of the parts. */
  public static List<Omission> sum(Stream<Omission> all) {
    return all
        .collect(
            Collectors.groupingBy(
                each -> new Omission(each.part, each.why, 0),
                Collectors.summingLong(Omission::tasks)))
        .entrySet()
        .stream()
        .map(each -> new Omission(each.getKey().part, each.getKey().why, each.getValue()))
        .sorted(Comparator.comparing(Omission::part).thenComparing(Omission::why))
        .toList();
  }

  public String what() {
    return switch (part) {
      case WRITER -> "Spark's writer ran in " + Text.count(tasks, "map task") + ".";
      case COLUMNS -> "No bytes were saved in " + Text.count(tasks, "map task") + ".";
      case SORT_IN_PLAN -> "Sorts were left to Spark.";
      case SORT_IN_TASK -> "Spark's sort ran alone " + Text.count(tasks, "time") + ".";
    };
  }
}
