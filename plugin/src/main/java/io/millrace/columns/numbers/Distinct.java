package io.millrace.columns.numbers;

import io.millrace.columns.bytes.Words;

/** A hash table's slots for finding a column's distinct entries, and the rule for giving up. */
public final class Distinct {
  private static final long MIX = 0x9e3779b97f4a7c15L;

  private final int most;
  private final int shift;
  private final int checkpoint;

  /** An entry's number plus 1; 0 if the slot is free. */
  private final char[] slots;

  /** For up to {@code most} distinct entries. */
  public Distinct(int most) {
    this.most = most;
    int bits = Words.width(most) + 2;
    shift = Long.SIZE - bits;
    slots = new char[1 << bits];
    checkpoint = 4 + 4 * (int) Math.sqrt(most);
  }

  public int firstSlot(long hash) {
    return (int) ((hash * MIX) >>> shift);
  }

  public int nextSlot(int slot) {
    return (slot + 1) & (slots.length - 1);
  }

  /** The entry in the slot; negative if it is free. */
  public int entry(int slot) {
    return slots[slot] - 1;
  }

  /**
   * Adds an entry that came after {@code seen} others; false if they will be too many. With few
   * enough, about eight of those before the checkpoint would have been repeats.
   */
  public boolean add(int slot, int entry, int seen) {
    slots[slot] = (char) (entry + 1);
    return entry < most && (entry != checkpoint || seen - entry >= 5);
  }
}
