package io.millrace.loop;

/** A monotonic clock, injected so that a test passes a 9-second deadline in microseconds. */
@FunctionalInterface
public interface Clock {
  Clock SYSTEM = System::nanoTime;

  long nanoTime();
}
