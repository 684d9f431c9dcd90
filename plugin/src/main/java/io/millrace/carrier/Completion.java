package io.millrace.carrier;

/** Called exactly once for each send or receive, when the carrier has let go of its window. */
@FunctionalInterface
public interface Completion {
  void onComplete(boolean succeeded);
}
