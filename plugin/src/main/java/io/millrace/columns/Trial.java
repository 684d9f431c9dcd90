package io.millrace.columns;

/** Something that costs time and may save bytes. While it does not, it is tried ever less often. */
public final class Trial {
  private static final int FIRST_PAUSE = 2;
  private static final int LONGEST_PAUSE = 128;

  private final int forgiven;
  private int failures;
  private int pause;
  private int left;

  /** So many failures in a row bring no pause yet. */
  public Trial(int forgiven) {
    this.forgiven = forgiven;
  }

  /** Asked once for each frame. */
  public boolean isDue() {
    if (left == 0) {
      return true;
    }
    left--;
    return false;
  }

  public void ended(boolean paid) {
    failures = paid ? 0 : Math.min(failures, forgiven) + 1;
    pause = failures <= forgiven ? 0 : Math.min(Math.max(FIRST_PAUSE, 2 * pause), LONGEST_PAUSE);
    left = pause;
  }
}
