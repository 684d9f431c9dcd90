package io.millrace.spark.write;

import java.io.OutputStream;
import org.apache.spark.serializer.SerializationStream;
import org.apache.spark.serializer.SerializerInstance;
import org.jspecify.annotations.Nullable;
import scala.reflect.ClassTag;

/** A serializer's stream, which opens with its first record: an empty block has no header. */
final class StreamEncoder implements RecordEncoder {
  private static final ClassTag<Object> ANY = ClassTag.Any();

  private final SerializerInstance serializer;
  private final OutputStream target;
  private @Nullable SerializationStream stream;

  StreamEncoder(SerializerInstance serializer, OutputStream target) {
    this.serializer = serializer;
    this.target = target;
  }

  @Override
  public void write(@Nullable Object key, @Nullable Object value) {
    if (stream == null) {
      stream = serializer.serializeStream(target);
    }
    stream.writeKey(key, ANY);
    stream.writeValue(value, ANY);
  }

  @Override
  public void flush() {
    if (stream != null) {
      stream.flush();
    }
  }

  @Override
  public void end() {
    if (stream != null) {
      stream.close();
      stream = null;
    }
  }
}
