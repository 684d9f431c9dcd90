package io.millrace.carrier.ucx.jucx;

import static java.util.Objects.requireNonNull;

/** Finds the UCX installs that ci/lib.sh makes. */
final class Versions {
  private Versions() {}

  static String home(String version) {
    String variable = "MILLRACE_UCX_" + version.replace('.', '_');
    return requireNonNull(
        System.getenv(variable),
        "Set %s to the prefix of UCX %s, or run ci/test.".formatted(variable, version));
  }
}
