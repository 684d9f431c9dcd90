package io.millrace.carrier.ucx;

import java.util.Optional;

/** JUCX's native part. The jar has it for amd64, and another jar may bring it for others. */
public final class Binding {
  private static final String ABSENT = "UCX's Java binding is not on the class path for ";

  private Binding() {}

  /** Why this platform has none, if so. It loads no native code. */
  public static Optional<String> absence() {
    String architecture = System.getProperty("os.arch");
    String file = System.mapLibraryName("jucx_" + architecture);
    return UcxLoader.INSTANCE.getResource(file) == null
        ? Optional.of(ABSENT + System.getProperty("os.name") + " on " + architecture + ".")
        : Optional.empty();
  }
}
