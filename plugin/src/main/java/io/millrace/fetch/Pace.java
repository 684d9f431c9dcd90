package io.millrace.fetch;

/** How far a fetch may run ahead of its reader. */
public enum Pace {
  /** As many windows as the settings allow. */
  FULL,
  /** The first window only, until the reader first polls. */
  PREFETCH,
  /** For a reader that may never read on: see {@link #frugalBytes}. */
  FRUGAL;

  /** What a frugal reader may hold once it has had so many bytes. Speed comes as it is earned. */
  public static long frugalBytes(long had) {
    return Math.max(16 * 1024, had / 4);
  }
}
