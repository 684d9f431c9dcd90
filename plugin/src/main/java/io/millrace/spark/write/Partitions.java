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

  /** Whether its blocks would be compressed in shorter streams than Spark's writer leaves. */
  default boolean isFragmented() {
    return false;
  }

  /** Gives back the memory and deletes the spills. */
  @Override
  void close();
}
