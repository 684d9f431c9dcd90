package io.millrace.spark.report;

import io.millrace.membership.Listing;
import java.util.List;

/**
 * An application at one moment.
 *
 * @param total the sum for all executors that it has ever had
 */
public record Overview(Report total, List<Executor> executors) {

  /** One executor, with its last report. */
  public record Executor(String id, String host, Listing listing, Report report) {
    public ExecutorStatus status() {
      return ExecutorStatus.of(listing);
    }
  }

  public long count(ExecutorStatus status) {
    return executors.stream().filter(executor -> executor.status() == status).count();
  }
}
