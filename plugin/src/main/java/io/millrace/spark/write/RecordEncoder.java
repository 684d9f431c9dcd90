package io.millrace.spark.write;

import io.millrace.spark.compat.Serializers;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.spark.serializer.Serializer;
import org.apache.spark.serializer.SerializerInstance;
import org.jspecify.annotations.Nullable;

/** Turns records into bytes. */
interface RecordEncoder {

  /** The cheapest encoder that writes what the serializer would. */
  static RecordEncoder of(Serializer serializer, SerializerInstance instance, OutputStream target) {
    return Serializers.isSql(serializer)
        ? new SqlRowEncoder(instance, target)
        : new StreamEncoder(instance, target);
  }

  void write(@Nullable Object key, @Nullable Object value) throws IOException;

  /** Passes on all bytes of the records so far. */
  void flush();

  /** Ends the stream. Another record would begin a new one. */
  void end();
}
