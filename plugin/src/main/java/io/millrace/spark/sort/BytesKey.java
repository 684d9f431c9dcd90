package io.millrace.spark.sort;

import io.millrace.sort.Digits;
import io.millrace.sort.Group;
import java.nio.ByteOrder;
import org.apache.spark.TaskContext;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/** A string or a binary value, in the order of its bytes. A null counts as empty. */
final class BytesKey extends FieldKey {
  private static final boolean LITTLE_ENDIAN = ByteOrder.nativeOrder() == ByteOrder.LITTLE_ENDIAN;

  /** The last row may differ at once, and all that was compared before it is then lost. */
  private static final int LONGEST_SKIP = 256;

  private final TaskContext context = TaskContext.get();

  BytesKey(Records records, Field field, boolean computed, boolean descending) {
    super(records, field, computed, descending);
  }

  /** It ends early where rows differ at once, and otherwise saves a pass for each piece. */
  @Override
  protected int skipCommon(Group group, int offset) {
    int first = record(group, 0);
    Object firstBase = records.base(first);
    long firstHolder = holder(first);
    int firstLength = length(firstBase, firstHolder);
    long firstStart = firstLength == 0 ? 0 : field.start(firstBase, firstHolder);
    int common = Math.min(firstLength, offset + LONGEST_SKIP);
    boolean equal = common == firstLength;
    for (int row = 1, size = group.size(); row < size && (equal || common > offset); row++) {
      int record = record(group, row);
      Object base = records.base(record);
      long holder = holder(record);
      int length = length(base, holder);
      common = Math.min(common, length);
      if (common > offset) {
        common = mismatch(firstBase, firstStart, base, field.start(base, holder), offset, common);
      }
      equal &= common == firstLength && length == firstLength;
    }
    return equal ? END : Math.max(common, offset);
  }

  @Override
  protected int read(Group group, int offset, long[] digits) {
    context.killTaskIfInterrupted(); // Long keys may take thousands of passes.
    int longest = 0;
    for (int row = 0, size = group.size(); row < size; row++) {
      int record = record(group, row);
      Object base = records.base(record);
      long holder = holder(record);
      int remaining = length(base, holder) - offset;
      digits[row] =
          remaining > 0
              ? Digits.ofPiece(word(base, field.start(base, holder) + offset), remaining)
              : Digits.ofNoPiece();
      longest = Math.max(longest, remaining);
    }
    return longest > Digits.PIECE ? offset + Digits.PIECE : END;
  }

  private int length(@Nullable Object base, long holder) {
    return holder == Field.NULL ? 0 : field.length(base, holder);
  }

  /** The first offset in that range at which two values differ, or else its end. */
  private static int mismatch(
      @Nullable Object leftBase, long left, @Nullable Object base, long right, int from, int to) {
    for (int at = from; at < to; at += Long.BYTES) {
      long difference = word(leftBase, left + at) ^ word(base, right + at);
      if (difference != 0) {
        return Math.min(to, at + Long.numberOfLeadingZeros(difference) / Byte.SIZE);
      }
    }
    return to;
  }

  /** It may reach seven bytes past the value. {@link Records} leaves room for that. */
  private static long word(@Nullable Object base, long address) {
    long word = Platform.getLong(base, address);
    return LITTLE_ENDIAN ? Long.reverseBytes(word) : word;
  }
}
