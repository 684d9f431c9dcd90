package io.millrace.loop;

/** The network work that a loop does between its tasks. */
public interface Poller {

  /** Does the work that is ready, and says whether there was any. */
  boolean progress();

  /** Sleeps until there is work, {@link #wake} is called, or the time has passed. */
  void await(long nanos);

  /** Ends the current or the next sleep. For any thread, at any time. */
  void wake();

  /** Frees the poller. It is the last thing that the loop does. */
  void close();
}
