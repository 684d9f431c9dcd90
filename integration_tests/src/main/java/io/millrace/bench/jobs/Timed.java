package io.millrace.bench.jobs;

import java.util.function.Supplier;

/** A job that is set up, and ready to be timed. */
interface Timed {
  /** Gives what finds the job's answer afterwards: a text that depends on all of its rows. */
  Supplier<String> run();

  /** For a job whose run is finding its answer. */
  static Timed of(Supplier<String> job) {
    return () -> {
      String answer = job.get();
      return () -> answer;
    };
  }
}
