package io.millrace.sort;

/**
 * A value of each row, as a string of {@link Digits}. A number has one digit, at the offset 0. A
 * string of bytes has one at any offset.
 */
public abstract non-sealed class Key extends Step {
  /** The offset after the last digit. */
  public static final int END = -1;

  private final boolean descending;

  protected Key(boolean descending) {
    this.descending = descending;
  }

  final boolean isDescending() {
    return descending;
  }

  /** Passes what all rows of the group share, if it can tell, and gives the offset after that. */
  protected int skipCommon(Group group, int offset) {
    return offset;
  }

  /** Gives each row's digit, from the start of the array on, and returns the next offset. */
  protected abstract int read(Group group, int offset, long[] digits);
}
