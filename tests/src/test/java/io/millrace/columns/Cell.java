package io.millrace.columns;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.List;

/**
 * A field or an element, laid out as Spark SQL does, without Spark.
 *
 * @param bytes null if all of it is the word
 * @param room the least that the bytes take in a row
 */
@SuppressWarnings({"ArrayRecordComponent", "ByteBufferBackingArray"})
record Cell(boolean isNull, long word, byte[] bytes, int room) {
  static final Cell NULL = new Cell(true, 0, null, 0);
  static final Cell NULL_WIDE_DECIMAL = new Cell(true, 0, new byte[0], 16);

  static Cell of(long word) {
    return new Cell(false, word, null, 0);
  }

  static Cell ofInt(int value) {
    return of(Integer.toUnsignedLong(value));
  }

  static Cell ofDouble(double value) {
    return of(Double.doubleToRawLongBits(value));
  }

  static Cell ofFloat(float value) {
    return ofInt(Float.floatToRawIntBits(value));
  }

  static Cell of(byte[] bytes) {
    return new Cell(false, 0, bytes, 0);
  }

  static Cell of(String text) {
    return of(text.getBytes(StandardCharsets.UTF_8));
  }

  static Cell wideDecimal(BigInteger unscaled) {
    return new Cell(false, 0, unscaled.toByteArray(), 16);
  }

  static Cell struct(List<Cell> fields) {
    return layOut(fields, 0, Long.BYTES);
  }

  static Cell list(List<Cell> elements, int elementBytes) {
    Cell list = layOut(elements, Long.BYTES, elementBytes);
    wrap(list.bytes()).putLong(elements.size());
    return list;
  }

  static Cell map(Cell keys, Cell values) {
    ByteBuffer map = wrap(new byte[Long.BYTES + keys.bytes().length + values.bytes().length]);
    return of(map.putLong(keys.bytes().length).put(keys.bytes()).put(values.bytes()).array());
  }

  private static Cell layOut(List<Cell> cells, int start, int step) {
    int first = start + (cells.size() + 63) / 64 * Long.BYTES;
    int next = first + padded(cells.size() * step);
    ByteBuffer all = wrap(new byte[next + cells.stream().mapToInt(Cell::taken).sum()]);
    for (int i = 0; i < cells.size(); i++) {
      Cell cell = cells.get(i);
      all.array()[start + i / 8] |= (byte) (cell.isNull() ? 1 << (i % 8) : 0);
      long word = cell.word();
      if (cell.bytes() != null) {
        word = (long) next << 32 | cell.bytes().length;
        all.put(next, cell.bytes());
        next += cell.taken();
      }
      all.put(first + i * step, wrap(new byte[Long.BYTES]).putLong(word).array(), 0, step);
    }
    return of(all.array());
  }

  private int taken() {
    return bytes == null ? 0 : Math.max(room, padded(bytes.length));
  }

  private static int padded(int length) {
    return (length + 7) / 8 * 8;
  }

  private static ByteBuffer wrap(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
