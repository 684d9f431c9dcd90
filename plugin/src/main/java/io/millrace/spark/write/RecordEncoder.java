package io.millrace.spark.write;

import java.io.OutputStream;
import org.apache.spark.serializer.SerializationStream;
import org.apache.spark.serializer.SerializerInstance;
import org.jspecify.annotations.Nullable;
import scala.reflect.ClassTag;

/** A serializer's stream, which opens with its first record: an empty block has no header. */
final class RecordEncoder {
  private static final ClassTag<Object> ANY = ClassTag.Any();

  private final SerializerInstance serializer;
  private final OutputStream target;
  private @Nullable SerializationStream stream;

  RecordEncoder(SerializerInstance serializer, OutputStream target) {
    this.serializer = serializer;
    this.target = target;
  }

  void write(@Nullable Object key, @Nullable Object value) {
    if (stream == null) {
      stream = serializer.serializeStream(target);
    }
    stream.writeKey(key, ANY);
    stream.writeValue(value, ANY);
  }

  void flush() {
    if (stream != null) {
      stream.flush();
    }
  }

  /** Ends the stream. Another record would begin a new one. */
  void end() {
    if (stream != null) {
      stream.close();
      stream = null;
    }
  }
}
