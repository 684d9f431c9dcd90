package io.millrace.spark.read;

import io.millrace.spark.compat.Serializers;
import io.millrace.spark.decode.PlainStream;
import java.io.InputStream;
import org.apache.spark.serializer.Serializer;
import org.apache.spark.serializer.SerializerInstance;
import scala.Tuple2;
import scala.collection.Iterator;

/**
 * Turns each of a reader's streams into records, in the cheapest way that its serializer allows.
 */
final class Deserializer {
  private final boolean sql;
  private final boolean java;
  private final SerializerInstance serializer;
  private int fields = -1;

  Deserializer(Serializer serializer) {
    this.sql = Serializers.isSql(serializer);
    this.java = Serializers.isJava(serializer);
    this.serializer = serializer.newInstance();
  }

  Iterator<Tuple2<Object, Object>> open(InputStream stream) {
    if (stream instanceof PlainStream plain) {
      if (sql) {
        fields = fields < 0 ? Serializers.sqlFields(serializer) : fields;
        return new SqlRows(fields, plain);
      } else if (java) {
        return new JavaObjects(serializer, plain);
      }
    }
    return serializer.deserializeStream(stream).asKeyValueIterator();
  }
}
