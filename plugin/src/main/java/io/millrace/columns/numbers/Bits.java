package io.millrace.columns.numbers;

import io.millrace.columns.bytes.ByteReader;
import io.millrace.columns.bytes.ByteWriter;
import io.millrace.columns.bytes.Words;
import java.util.Arrays;
import me.lemire.integercompression.BitPacking;

/**
 * Packs numbers at a fixed width above a base. The library packs groups of 32 {@code int}s, so the
 * upper halves of wider numbers follow their lower halves.
 */
public final class Bits {
  private static final int GROUP = 32;

  private static final ThreadLocal<int[]> INTS = ThreadLocal.withInitial(() -> new int[0]);

  private Bits() {}

  public static void pack(long[] numbers, int count, long base, int width, ByteWriter out) {
    if (width == Long.SIZE) {
      int at = out.extend(count * Words.BYTES);
      byte[] bytes = out.bytes();
      for (int i = 0; i < count; i++) {
        Words.set(bytes, at + i * Words.BYTES, numbers[i] - base);
      }
      return;
    }
    int[] ints = ints(2 * (count + GROUP));
    for (int i = 0; i < count; i++) {
      ints[i] = (int) (numbers[i] - base);
    }
    pack(ints, count, Math.min(width, Integer.SIZE), out);
    if (width > Integer.SIZE) {
      for (int i = 0; i < count; i++) {
        ints[i] = (int) ((numbers[i] - base) >>> Integer.SIZE);
      }
      pack(ints, count, width - Integer.SIZE, out);
    }
  }

  /** The array's second half is free. */
  private static void pack(int[] ints, int count, int width, ByteWriter out) {
    int packed = count + GROUP;
    Arrays.fill(ints, count, packed, 0);
    for (int i = 0, to = packed; i < count; i += GROUP, to += width) {
      BitPacking.fastpackwithoutmask(ints, i, ints, to, width);
    }
    int length = length(count, width);
    int at = out.extend(length);
    Words.halves(out.bytes(), at, length).put(ints, packed, (length + 3) / Integer.BYTES);
  }

  public static void unpack(long[] numbers, int count, long base, int width, ByteReader in) {
    if (width == Long.SIZE) {
      int at = in.take(count * Words.BYTES);
      byte[] bytes = in.bytes();
      for (int i = 0; i < count; i++) {
        numbers[i] = base + Words.get(bytes, at + i * Words.BYTES);
      }
      return;
    }
    int[] ints = unpack(count, Math.min(width, Integer.SIZE), in);
    for (int i = 0; i < count; i++) {
      numbers[i] = base + Integer.toUnsignedLong(ints[i]);
    }
    if (width > Integer.SIZE) {
      ints = unpack(count, width - Integer.SIZE, in);
      for (int i = 0; i < count; i++) {
        numbers[i] += (long) ints[i] << Integer.SIZE;
      }
    }
  }

  private static int[] unpack(int count, int width, ByteReader in) {
    int length = length(count, width);
    int packed = count + GROUP;
    int[] ints = ints(2 * packed);
    Words.halves(in.bytes(), in.take(length), length)
        .get(ints, packed, (length + 3) / Integer.BYTES);
    for (int i = 0, from = packed; i < count; i += GROUP, from += width) {
      BitPacking.fastunpack(ints, from, ints, i, width);
    }
    return ints;
  }

  private static int[] ints(int length) {
    int[] ints = INTS.get();
    if (ints.length < length) {
      ints = new int[length + length / 4];
      INTS.set(ints);
    }
    return ints;
  }

  private static int length(int count, int width) {
    return (count * width + Byte.SIZE - 1) / Byte.SIZE;
  }
}
