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
    public Standing standing() {
      return Standing.of(listing);
    }
  }

  public long count(Standing standing) {
    return executors.stream().filter(executor -> executor.standing() == standing).count();
  }
}
