package io.millrace.spark.executor;

import io.millrace.membership.Directory;
import io.millrace.transport.Transport;

/** How this executor reaches its peers. */
public sealed interface Network {
  /** By one carrier or both. */
  record Carriers(Transport transport, Directory directory) implements Network {}

  /**
   * By Spark's fetcher alone.
   *
   * @param reason the cause and the cure
   * @param isFallback false if Spark's settings leave no other path, and all is well
   */
  record SparksFetcher(String reason, boolean isFallback) implements Network {
    SparksFetcher(String reason) {
      this(reason, true);
    }
  }
}
