package io.millrace.spark.write;

import java.io.IOException;
import scala.Product2;
import scala.collection.Iterator;

/** A map task's records, gathered by partition. */
interface Partitions extends AutoCloseable {

  void insertAll(Iterator<Product2<Object, Object>> records, Placement placement)
      throws IOException;

  /** Writes a block for each partition, in order, and gives the number of records in them. */
  long writeTo(BlockFile file) throws IOException;

  /** The sizes that Spark is to plan by, for blocks of these lengths. */
  default long[] plannedSizes(long[] lengths) {
    return lengths;
  }

  /** Gives back the memory and deletes the spills. */
  @Override
  void close();
}
