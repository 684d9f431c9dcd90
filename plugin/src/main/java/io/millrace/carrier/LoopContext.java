package io.millrace.carrier;

import io.millrace.config.Settings;
import io.millrace.loop.Clock;
import io.millrace.loop.Loop;
import io.millrace.loop.WakingClock;
import io.millrace.membership.Descriptor;
import io.millrace.metrics.Metrics;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** What all of one loop's connections, or sessions, have in common. */
public final class LoopContext {
  private final Descriptor self;
  private final Settings settings;
  private final Loop loop;
  private final Metrics metrics;
  private final Clock awake;

  public LoopContext(Descriptor self, Settings settings, Loop loop, Metrics metrics) {
    this.self = self;
    this.settings = settings;
    this.loop = loop;
    this.metrics = metrics;
    this.awake = new WakingClock(loop, tick(settings).multipliedBy(4));
  }

  public Descriptor self() {
    return self;
  }

  public Settings settings() {
    return settings;
  }

  public Loop loop() {
    return loop;
  }

  public Metrics metrics() {
    return metrics;
  }

  /** The time for deadlines. It stands still while this process is paused. */
  public long now() {
    return awake.nanoTime();
  }

  public long timeout() {
    return settings.get(Settings.TIMEOUT).toNanos();
  }

  /** Runs the check of deadlines, often enough that they hold to within a few percent. */
  public void onEachTick(Runnable check) {
    loop.repeat(tick(settings), check);
  }

  private static Duration tick(Settings settings) {
    return Collections.min(
        List.of(
            Duration.ofMillis(250),
            settings.get(Settings.TIMEOUT).dividedBy(16),
            settings.get(Settings.SUSPECT_AFTER).dividedBy(4)));
  }
}
