package io.millrace.testing;

import java.time.Duration;
import java.util.concurrent.Callable;

/** Waits for what happens on other threads. The limit only guards against a hang. */
public final class Await {
  private Await() {}

  public static void until(String what, Callable<Boolean> condition) {
    org.awaitility.Awaitility.await(what)
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofSeconds(60))
        .until(condition);
  }
}
