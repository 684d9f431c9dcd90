package io.millrace.spark.read;

import io.millrace.spark.decode.PlainStream;
import org.apache.spark.serializer.SerializerInstance;
import scala.Tuple2;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;

/**
 * The records of one block under Java serialization. Its deserializer finds the end by an
 * exception, but never reads ahead, so the end of the bytes tells the same for less.
 */
final class JavaObjects extends AbstractIterator<Tuple2<Object, Object>> {
  private final PlainStream plain;
  private final Iterator<Tuple2<Object, Object>> records;
  private boolean ready;

  JavaObjects(SerializerInstance serializer, PlainStream plain) {
    this.plain = plain;
    this.records = serializer.deserializeStream(plain).asKeyValueIterator();
  }

  @Override
  public boolean hasNext() {
    ready = ready || (!plain.atEnd() && records.hasNext());
    return ready;
  }

  @Override
  public Tuple2<Object, Object> next() {
    ready = false;
    return records.next();
  }
}
