package io.millrace.spark.read;

import io.millrace.spark.compat.Unchecked;
import io.millrace.spark.decode.PlainStream;
import java.io.EOFException;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;
import scala.Tuple2;
import scala.collection.AbstractIterator;

/**
 * One block's records under Spark SQL's serializer: each is a row's length, then its bytes. Spark's
 * own deserializer takes five locks and makes two copies for a row, and ends with an exception.
 *
 * <p>Jobs, and some of Spark's own operators, keep parts of rows without copying them. So a row's
 * bytes last exactly as long as there: each block has a row and an array of its own, and the array
 * is replaced when a row does not fit.
 */
final class SqlRows extends AbstractIterator<Tuple2<Object, Object>> {
  private static final int FIRST_CAPACITY = 1024;

  /** {@code getBytes} gives out the array itself if a row fills it, so none does. */
  private static final int SLACK = 8;

  private final PlainStream plain;
  private final UnsafeRow row;
  private final Tuple2<Object, Object> record;
  private byte[] bytes = new byte[FIRST_CAPACITY + SLACK];

  SqlRows(int fields, PlainStream plain) {
    this.plain = plain;
    row = new UnsafeRow(fields);
    record = new Tuple2<>(0, row);
  }

  @Override
  public boolean hasNext() {
    return !plain.atEnd();
  }

  @Override
  public Tuple2<Object, Object> next() {
    int size = plain.readLength();
    if (size > bytes.length - SLACK) {
      bytes = new byte[size + SLACK];
    }
    if (size < 0 || plain.read(bytes, 0, size) != size) {
      throw Unchecked.raise(new EOFException("A shuffle block ends inside a row."));
    }
    row.pointTo(bytes, Platform.BYTE_ARRAY_OFFSET, size);
    return record;
  }
}
