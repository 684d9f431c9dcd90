package io.millrace.spark.driver;

import io.millrace.membership.Descriptor;
import io.millrace.membership.Phase;
import io.millrace.spark.report.Report;

/** All that an executor tells or asks the driver. {@link DriverJson} says how it travels. */
sealed interface DriverMessage {
  /** The reply is the number of that incarnation. */
  record Publish(Descriptor descriptor) implements DriverMessage {}

  /** The heartbeat. It has no reply. */
  record Announce(String name, long incarnation, Phase phase) implements DriverMessage {}

  /** The executor has no carrier, so that nobody should wait for it. It has no reply. */
  record NoCarrier(String name, String reason) implements DriverMessage {}

  /** The reply is a {@link Listing}. */
  record Lookup(String name) implements DriverMessage {}

  /** The reply is several packed {@link Changes}, each of which follows the one before. */
  record ChangesSince(long version) implements DriverMessage {}

  /** The reply is the milliseconds to wait before the next. */
  record Progress(String name, String host, Report report) implements DriverMessage {}
}
