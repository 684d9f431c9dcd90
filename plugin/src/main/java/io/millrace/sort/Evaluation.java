package io.millrace.sort;

/** Computes what the keys after it read. The sorter calls it at most once for each row. */
public abstract non-sealed class Evaluation extends Step {
  /** If it gives false, the group's rows stay in the order of their ids. */
  protected abstract boolean evaluate(Group group);
}
