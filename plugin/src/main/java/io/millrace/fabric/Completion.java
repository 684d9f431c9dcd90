package io.millrace.fabric;

/** Called exactly once for each send or receive, when the fabric has let go of its window. */
@FunctionalInterface
public interface Completion {
  void onComplete(boolean succeeded);
}
