package io.millrace.fetch;

/**
 * Decides how many bytes each fetch may ask for. It counts those that were asked for and that their
 * reader has not given back, on whichever carrier and in whichever memory. Loop-confined.
 *
 * <p>A fetch may be ahead of its reader by as much as it leaves free for the others. So each of n
 * busy fetches gets about one part in n + 1 of the budget, and a newcomer finds room.
 *
 * <p>A task may hold any number of fetches open and abandon some, so no fetch may need another to
 * let go. One that is read and holds nothing therefore always gets a request: of a window until the
 * budget is well overdrawn, and then of what its reader has earned by reading.
 */
public final class FlowControl {
  /** Requests in flight, so that disk, wire and decoding overlap. */
  private static final int DEPTH = 3;

  /** An overdraft may lie on the heap, so it does not grow with a large budget. */
  private static final long MOST_OVERDRAWN = 32 << 20;

  private final int windowSize;
  private final long budget;
  private long held;

  FlowControl(int windowSize, long budget) {
    this.windowSize = windowSize;
    this.budget = budget;
  }

  /** What a reader that may never read on can be left with, once it has had so many bytes. */
  public static long earned(long consumed) {
    return Math.max(16 * 1024, consumed / 4);
  }

  int windowSize() {
    return windowSize;
  }

  long held() {
    return held;
  }

  /** One fetch's part. */
  final class Account {
    private final long mostAhead;
    private long ahead;
    private long consumed;

    Account(long mostAhead) {
      this.mostAhead = mostAhead;
    }

    /**
     * The size of the next request, or 0 if the fetch must wait for its reader.
     *
     * @param largest the most that the request could use
     * @param isRead false while the fetch is only a prefetch
     */
    int credit(int largest, boolean isRead) {
      long share = Math.min(mostAhead, (budget - held + ahead) / 2);
      long size = Math.min(largest, Math.max(windowSize, share / DEPTH));
      if (ahead + size <= share) {
        return (int) size;
      }
      if (ahead > 0 || !isRead) {
        return 0;
      }
      return (int)
          (held < budget + Math.min(budget, MOST_OVERDRAWN)
              ? size
              : Math.min(size, earned(consumed)));
    }

    /** A negative number gives bytes back. */
    void charge(int bytes) {
      ahead += bytes;
      held += bytes;
    }

    void onConsumed(int bytes) {
      consumed += bytes;
    }
  }
}
