package io.millrace.spark.sort;

import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.bitset.BitSetMethods;
import org.jspecify.annotations.Nullable;

/**
 * A field of an {@link UnsafeRow}, or of a struct inside one.
 *
 * @param slot the distance from the start of its row or struct to its eight bytes
 * @param nullable if false, its null bit is ignored, as Spark's comparison ignores it
 * @param parent the struct
 */
record Field(int ordinal, int slot, boolean nullable, @Nullable Field parent) {
  static final long NULL = 0;

  static Field of(int ordinal, int fields, boolean nullable, @Nullable Field parent) {
    int slot = UnsafeRow.calculateBitSetWidthInBytes(fields) + ordinal * Long.BYTES;
    return new Field(ordinal, slot, nullable, parent);
  }

  /** Where the row or struct that holds its value starts; {@link #NULL} if it has no value. */
  long holder(@Nullable Object base, long row) {
    long holder = parent == null ? row : parent.struct(base, row);
    return holder == NULL || (nullable && BitSetMethods.isSet(base, holder, ordinal))
        ? NULL
        : holder;
  }

  /** Where the value starts, if it lies outside its slot. */
  long start(@Nullable Object base, long holder) {
    return holder + (Platform.getLong(base, holder + slot) >> Integer.SIZE);
  }

  int length(@Nullable Object base, long holder) {
    return (int) Platform.getLong(base, holder + slot);
  }

  private long struct(@Nullable Object base, long row) {
    long holder = holder(base, row);
    return holder == NULL ? NULL : start(base, holder);
  }
}
