package io.millrace.spark.read;

import io.millrace.spark.compat.Unchecked;
import io.millrace.spark.decode.PlainStream;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.nio.ByteBuffer;
import org.apache.spark.serializer.SerializerInstance;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;
import scala.Tuple2;
import scala.collection.AbstractIterator;

/**
 * The records of Spark SQL's serializer: each is a row's length, then its bytes. Spark's own
 * deserializer takes five locks and makes two copies for a row, and ends with an exception.
 *
 * <p>As there, a row is valid until the next one is asked for.
 */
final class SqlRows extends AbstractIterator<Tuple2<Object, Object>> {
  private final PlainStream plain;
  private final Tuple2<Object, Object> record;
  private final UnsafeRow row;
  private final ByteBuffer length = ByteBuffer.allocate(Integer.BYTES);
  private byte[] bytes = new byte[0];

  SqlRows(SerializerInstance serializer, PlainStream plain) {
    this.plain = plain;
    // Only the serializer knows the number of fields, so it makes the row, from one of no bytes.
    record =
        serializer
            .deserializeStream(new ByteArrayInputStream(new byte[Integer.BYTES]))
            .asKeyValueIterator()
            .next();
    row = (UnsafeRow) record._2();
  }

  @Override
  public boolean hasNext() {
    return !plain.atEnd();
  }

  @Override
  public Tuple2<Object, Object> next() {
    readFully(length.array(), Integer.BYTES);
    int size = length.getInt(0);
    // Not the buffer's last row, which hasNext would overwrite.
    if (size >= 0 && size < plain.available()) {
      row.pointTo(plain.buffer(), Platform.BYTE_ARRAY_OFFSET + (long) plain.pass(size), size);
      return record;
    }
    if (bytes.length < size) {
      bytes = new byte[size];
    }
    readFully(bytes, size);
    row.pointTo(bytes, Platform.BYTE_ARRAY_OFFSET, size);
    return record;
  }

  private void readFully(byte[] target, int size) {
    for (int done = 0; done != size; ) {
      int count = size < 0 ? -1 : plain.read(target, done, size - done);
      if (count < 0) {
        throw Unchecked.raise(new EOFException("A shuffle block ends inside a row."));
      }
      done += count;
    }
  }
}
