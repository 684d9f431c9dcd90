package io.millrace.spark.source;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.TaskContext;

/**
 * Counts each task's open readers. A reader that is abandoned stays open until its task ends, and
 * one task may have thousands, as under {@code coalesce}.
 */
final class Crowd {
  /** More than a join of two or three shuffles has. */
  private static final int FEW = 4;

  private static final Map<TaskContext, Integer> OPEN = new ConcurrentHashMap<>();

  private Crowd() {}

  /** Adds a reader, and says whether it is one of many. */
  static boolean join(TaskContext context) {
    return OPEN.merge(context, 1, Integer::sum) > FEW;
  }

  static void leave(TaskContext context) {
    OPEN.computeIfPresent(context, (unused, open) -> open == 1 ? null : open - 1);
  }
}
