package io.millrace.loop;

import java.time.Duration;

/**
 * A clock that skips this process's own pauses, so that a long garbage collection here is not taken
 * for a peer's silence. It must be read at least once in each {@code maxStep} to keep full time.
 * Not thread-safe.
 */
public final class WakingClock implements Clock {
  private final Clock real;
  private final long maxStep;
  private long lastRead;
  private long awake;

  public WakingClock(Clock real, Duration maxStep) {
    this.real = real;
    this.maxStep = maxStep.toNanos();
    this.lastRead = real.nanoTime();
  }

  @Override
  public long nanoTime() {
    long now = real.nanoTime();
    awake += Math.min(now - lastRead, maxStep);
    lastRead = now;
    return awake;
  }
}
