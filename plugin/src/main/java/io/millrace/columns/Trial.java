package io.millrace.columns;

/** Something that costs time and may save bytes. While it does not, it is tried ever less often. */
final class Trial {
  private static final int LONGEST_PAUSE = 128;

  private final int firstPause;
  private int pause;
  private int left;

  Trial(int firstPause) {
    this.firstPause = firstPause;
  }

  /** Asked once for each frame. */
  boolean isDue() {
    return left-- <= 0;
  }

  void ended(boolean paid) {
    pause = paid ? 0 : Math.min(Math.max(firstPause, 2 * pause), LONGEST_PAUSE);
    left = pause;
  }
}
