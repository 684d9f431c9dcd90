package io.millrace.sort;

/**
 * Fills the words of a group with the leading bits of its rows' keys. It leaves out what does not
 * vary within the group, so a date, a flag and a piece of a string may share a word.
 */
final class Packer {
  /** Up to so many rows, ranking their digits is quicker than finding the bits that vary. */
  private static final int FEW = 12;

  /** Fewer bits than this are not worth reading another digit. */
  private static final int LEAST_ROOM = 6;

  /**
   * Rows whose words and digits stay in the nearest cache, from one stretch of bits to the next.
   */
  private static final int CHUNK = 1024;

  private final Group group;
  private final long[] words;

  /** The bits of a word that are still free lie below this one. */
  private int top;

  Packer(Group group) {
    this.group = group;
    this.words = group.words;
  }

  /** The words keep their old bits until a digit varies. Those are the same in all. */
  void start() {
    top = Long.SIZE - 1;
  }

  boolean isEmpty() {
    return top == Long.SIZE - 1;
  }

  boolean hasRoom() {
    return top - group.idBits >= LEAST_ROOM;
  }

  /** Gives false if only the leading bits had room. */
  boolean add(long[] digits, boolean descending) {
    int size = group.size();
    if (size <= FEW) {
      addRanks(digits, descending ? -1 : 0);
      return true;
    }
    long first = digits[0];
    long least = first;
    long most = first;
    long varying = 0;
    for (int i = 0; i < size; i++) {
      long digit = digits[i];
      least = Math.min(least, digit);
      most = Math.max(most, digit);
      varying |= digit ^ first;
    }
    if (varying == 0) {
      return true;
    }
    // Numbers lie in a narrow range. Text has a wide one, and bits in each byte that never vary.
    long range = (-1L >>> Long.numberOfLeadingZeros(most - least)) & -Long.lowestOneBit(varying);
    return Long.bitCount(range) <= Long.bitCount(varying)
        ? addBits(digits, least, range, descending ? -1 : 0)
        : addBits(digits, Long.MIN_VALUE, varying, descending ? -1 : 0);
  }

  /** Adds those bits of each digit's distance from the base that the mask has. */
  private boolean addBits(long[] digits, long base, long mask, long flip) {
    int room = top - group.idBits;
    long taken = mask;
    while (Long.bitCount(taken) > room) {
      taken &= taken - 1;
    }
    int bottom = top - Long.bitCount(taken);
    int from = group.from;
    for (int start = 0; start < group.size(); start += CHUNK) {
      int end = Math.min(start + CHUNK, group.size());
      long kept = isEmpty() ? ~(-1L << group.idBits) : -1;
      int place = bottom;
      for (long rest = taken; rest != 0; kept = -1) {
        long stretch = rest & ~(rest + Long.lowestOneBit(rest));
        int turn = place - Long.numberOfTrailingZeros(stretch);
        for (int i = start; i < end; i++) {
          long bits = ((digits[i] - base) ^ flip) & stretch;
          words[from + i] = (words[from + i] & kept) | Long.rotateLeft(bits, turn);
        }
        place += Long.bitCount(stretch);
        rest ^= stretch;
      }
    }
    top = bottom;
    return taken == mask;
  }

  /** Ranks fill the word, since most likely they leave no tie for another digit to break. */
  private void addRanks(long[] digits, long flip) {
    int size = group.size();
    long ranks = 0;
    for (int i = 0; i < size; i++) {
      long digit = digits[i] ^ flip;
      long rank = 0;
      for (int j = 0; j < size; j++) {
        rank += isLess(digits[j] ^ flip, digit);
      }
      words[group.from + i] = rank << group.idBits | group.id(i);
      ranks |= rank;
    }
    if (ranks != 0) {
      top = group.idBits;
    }
  }

  /** 1 or 0, without a branch that the processor would guess wrong half of the time. */
  private static long isLess(long left, long right) {
    long difference = left - right;
    return (difference ^ ((left ^ right) & (difference ^ left))) >>> (Long.SIZE - 1);
  }
}
