package io.millrace.carrier.ucx;

import io.millrace.carrier.Completion;
import io.millrace.memory.Window;

/** A body that waits at its sender. Exactly one of the two answers must be given. */
public interface Offer {

  long length();

  /**
   * Receives the body into a window, which belongs to the fabric until {@code done} is called. It
   * fails if the window is too small or the link has closed.
   */
  void receive(Window target, Completion done);

  void decline();
}
