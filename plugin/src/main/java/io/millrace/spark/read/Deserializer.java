package io.millrace.spark.read;

import io.millrace.spark.decode.PlainStream;
import java.io.InputStream;
import org.apache.spark.serializer.Serializer;
import org.apache.spark.serializer.SerializerInstance;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;
import scala.collection.Iterator;

/**
 * Turns each of a reader's streams into records, in the cheapest way that its serializer allows.
 */
final class Deserializer {
  // By name: a subclass may have another format, and Spark SQL need not be on the class path.
  private static final String SQL = "org.apache.spark.sql.execution.UnsafeRowSerializer";
  private static final String JAVA = "org.apache.spark.serializer.JavaSerializer";

  private final String name;
  private final SerializerInstance serializer;
  private @Nullable Iterator<Tuple2<Object, Object>> rows;

  Deserializer(Serializer serializer) {
    this.name = serializer.getClass().getName();
    this.serializer = serializer.newInstance();
  }

  Iterator<Tuple2<Object, Object>> open(InputStream stream) {
    if (stream instanceof PlainStream plain) {
      if (name.equals(SQL)) {
        rows = rows == null ? new SqlRows(serializer, plain) : rows;
        return rows;
      } else if (name.equals(JAVA)) {
        return new JavaObjects(serializer, plain);
      }
    }
    return serializer.deserializeStream(stream).asKeyValueIterator();
  }

  /** Lets go of the buffers, after the last stream. */
  void release() {
    rows = null;
  }
}
