package io.millrace.memory;

/**
 * The pools of one side, serving or fetching. Control messages have their own, so that bulk data
 * never blocks them; and one for each direction, so that two peers cannot wait on each other.
 */
public record Budget(WindowPool data, WindowPool controlOut, WindowPool controlIn) {

  public int windowsInUse() {
    return data.inUse() + controlOut.inUse() + controlIn.inUse();
  }
}
