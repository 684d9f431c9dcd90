package io.millrace.carrier;

import io.millrace.config.Settings;
import java.time.Duration;

/**
 * How long a reader waits for a peer that is slow to answer.
 *
 * @param forBusyPeer the limit for one that is alive and works on the requests
 * @param waitsForSuspect false if the reader has another way to its blocks, which it takes as soon
 *     as a silent peer's heartbeats are late
 */
public record Patience(Duration forBusyPeer, boolean waitsForSuspect) {
  /** By default that is as long as Spark waits. */
  public static Patience of(Settings settings) {
    return new Patience(settings.get(Settings.TIMEOUT).multipliedBy(10), true);
  }
}
