package io.millrace.spark.write;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import org.apache.spark.serializer.SerializerInstance;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/**
 * Writes what Spark SQL's serializer does, each row's length and then its bytes, without the four
 * locks and the copy that it takes for a row.
 */
final class SqlRowEncoder implements RecordEncoder {
  private static final byte[] BLANK = new byte[64 * 1024];

  private final SerializerInstance serializer;
  private final OutputStream target;
  private final ByteBuffer length = ByteBuffer.allocate(Integer.BYTES);
  private final byte[] fromOffHeap = new byte[4096];
  private long rowBytes;

  SqlRowEncoder(SerializerInstance serializer, OutputStream target) {
    this.serializer = serializer;
    this.target = target;
  }

  @Override
  public void write(@Nullable Object key, @Nullable Object value) throws IOException {
    UnsafeRow row = (UnsafeRow) requireNonNull(value);
    target.write(length.putInt(0, row.getSizeInBytes()).array(), 0, Integer.BYTES);
    row.writeToStream(target, fromOffHeap);
    rowBytes += row.getSizeInBytes();
  }

  @Override
  public void flush() {}

  /**
   * Adaptive execution plans by the exchange's "data size", which only the serializer can add to.
   * So it is shown blank rows of the same total size.
   */
  @Override
  public void end() {
    StreamEncoder counter = new StreamEncoder(serializer, OutputStream.nullOutputStream());
    UnsafeRow blank = new UnsafeRow(0);
    for (; rowBytes > 0; rowBytes -= blank.getSizeInBytes()) {
      blank.pointTo(BLANK, (int) Math.min(rowBytes, BLANK.length));
      counter.write(0, blank);
    }
    counter.end();
  }
}
