package io.millrace.tools.path;

import io.millrace.fetch.Outcome;
import io.millrace.tools.options.Console;
import java.io.IOException;

/** A fetch over Millrace that failed. */
public final class FetchFailure extends IOException {
  private final transient Outcome.Failed outcome;

  FetchFailure(Outcome.Failed outcome) {
    super(Console.sentence(outcome.message()));
    this.outcome = outcome;
  }

  public Outcome.Failed outcome() {
    return outcome;
  }
}
