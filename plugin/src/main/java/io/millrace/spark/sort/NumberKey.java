package io.millrace.spark.sort;

import io.millrace.sort.Digits;
import io.millrace.sort.Group;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/** A value of up to 64 bits, or one half of a wider one. */
final class NumberKey extends FieldKey {
  /** How an {@code UnsafeRow} stores it. */
  enum Form {
    BOOLEAN,
    BYTE,
    SHORT,
    INT,
    LONG,
    FLOAT,
    DOUBLE,
    /** Of up to 16 bytes outside the slot, in two's complement, the highest first. */
    DECIMAL_HIGH,
    DECIMAL_LOW,
    /** Of two words outside the slot: a timestamp with nanoseconds. */
    MICROS,
    NANOS
  }

  private final Form form;

  NumberKey(Records records, Field field, boolean computed, boolean descending, Form form) {
    super(records, field, computed, descending);
    this.form = form;
  }

  @Override
  protected int read(Group group, int offset, long[] digits) {
    for (int row = 0, size = group.size(); row < size; row++) {
      int record = record(group, row);
      long holder = holder(record);
      digits[row] = holder == Field.NULL ? 0 : digit(records.base(record), holder);
    }
    return END;
  }

  private long digit(@Nullable Object base, long holder) {
    long slot = holder + field.slot();
    return switch (form) {
      case BOOLEAN -> Platform.getBoolean(base, slot) ? 1 : 0;
      case BYTE -> Platform.getByte(base, slot);
      case SHORT -> Platform.getShort(base, slot);
      case INT -> Platform.getInt(base, slot);
      case LONG -> Platform.getLong(base, slot);
      case FLOAT -> Digits.ofDouble(Platform.getFloat(base, slot));
      case DOUBLE -> Digits.ofDouble(Platform.getDouble(base, slot));
      case DECIMAL_HIGH -> decimalWord(base, holder, Long.BYTES);
      case DECIMAL_LOW -> Digits.ofUnsigned(decimalWord(base, holder, 0));
      case MICROS -> Platform.getLong(base, field.start(base, holder));
      case NANOS -> (short) Platform.getLong(base, field.start(base, holder) + Long.BYTES);
    };
  }

  /** The lowest 64 bits of what remains without so many low bytes. */
  private long decimalWord(@Nullable Object base, long holder, int dropped) {
    long start = field.start(base, holder);
    long word = Platform.getByte(base, start) >> (Byte.SIZE - 1);
    for (int i = 0, end = field.length(base, holder) - dropped; i < end; i++) {
      word = word << Byte.SIZE | Byte.toUnsignedLong(Platform.getByte(base, start + i));
    }
    return word;
  }
}
