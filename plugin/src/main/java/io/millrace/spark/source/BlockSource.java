package io.millrace.spark.source;

/** Some blocks of one executor, slice by slice. */
public interface BlockSource extends AutoCloseable {

  /**
   * Fills in the next slice. A block that has begun comes whole and in order, or the task fails.
   *
   * @return false if there are no more
   */
  boolean next(SliceCursor slice);

  @Override
  void close();
}
