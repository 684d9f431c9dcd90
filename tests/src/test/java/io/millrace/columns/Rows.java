package io.millrace.columns;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.IntFunction;

/** A stream of rows, as Spark SQL's serializer writes it. */
@SuppressWarnings("ArrayRecordComponent")
record Rows(int fields, byte[] bytes) {
  /** Each column is asked for its cell by the number of the row. */
  static Rows of(int count, List<IntFunction<Cell>> columns) {
    ByteArrayOutputStream stream = new ByteArrayOutputStream();
    for (int i = 0; i < count; i++) {
      int number = i;
      byte[] row = Cell.struct(columns.stream().map(each -> each.apply(number)).toList()).bytes();
      stream.writeBytes(ByteBuffer.allocate(Integer.BYTES).putInt(row.length).array());
      stream.writeBytes(row);
    }
    return new Rows(columns.size(), stream.toByteArray());
  }

  byte[] frames(Compressor compressor) throws IOException {
    ByteArrayOutputStream frames = new ByteArrayOutputStream();
    try (compressor) {
      RowCutter writer = Stored.cutter(fields, compressor, frames);
      writer.write(bytes, 0, bytes.length);
      writer.end();
    }
    return frames.toByteArray();
  }
}
