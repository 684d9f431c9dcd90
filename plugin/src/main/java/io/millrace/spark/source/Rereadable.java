package io.millrace.spark.source;

/** A source that can go back for a block. */
public interface Rereadable extends BlockSource {

  /** Has a block that was read to its end come again, at once if it can. */
  void readAgain(Block block);
}
