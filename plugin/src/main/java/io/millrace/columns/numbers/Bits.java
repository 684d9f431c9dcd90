package io.millrace.columns.numbers;

import io.millrace.columns.bytes.ByteReader;
import io.millrace.columns.bytes.ByteWriter;
import io.millrace.columns.bytes.Malformed;
import io.millrace.columns.bytes.Words;

/** Packs numbers at a fixed width above a base, the lowest bit first. */
public final class Bits {
  /** A number of up to this width lies within one word, wherever in a byte it starts. */
  static final int WIDEST_PACKED = 56;

  private Bits() {}

  /** The width is up to {@link #WIDEST_PACKED}, or 64. */
  public static void pack(long[] numbers, int count, long base, int width, ByteWriter out) {
    int at = out.extend(length(count, width));
    byte[] bytes = out.bytes();
    if (width == Long.SIZE) {
      for (int i = 0; i < count; i++) {
        Words.set(bytes, at + i * Words.BYTES, numbers[i] - base);
      }
      return;
    }
    // Shifts by a variable are slow, so narrow numbers go in pairs.
    int pairs = 2 * width <= WIDEST_PACKED ? count / 2 : 0;
    long second = 1L << width;
    long pairBase = base + base * second;
    long pending = 0;
    int used = 0;
    for (int i = 0; i < pairs; i++) {
      pending |= (numbers[2 * i] + numbers[2 * i + 1] * second - pairBase) << used;
      used += 2 * width;
      Words.set(bytes, at, pending);
      at += used >>> 3;
      pending >>>= used & -Byte.SIZE;
      used &= Byte.SIZE - 1;
    }
    for (int i = 2 * pairs; i < count; i++) {
      pending |= (numbers[i] - base) << used;
      used += width;
      Words.set(bytes, at, pending);
      at += used >>> 3;
      pending >>>= used & -Byte.SIZE;
      used &= Byte.SIZE - 1;
    }
  }

  public static void unpack(long[] numbers, int count, long base, int width, ByteReader in) {
    Malformed.unless(width <= WIDEST_PACKED || width == Long.SIZE);
    int at = in.take(length(count, width));
    byte[] bytes = in.bytes();
    long mask = -1L >>> -width;
    int pairs = 2 * width <= WIDEST_PACKED ? count / 2 : 0;
    int bit = at * Byte.SIZE;
    for (int i = 0; i < pairs; i++, bit += 2 * width) {
      long pair = Words.get(bytes, bit >>> 3) >>> (bit & 7);
      numbers[2 * i] = base + (pair & mask);
      numbers[2 * i + 1] = base + (pair >>> width & mask);
    }
    for (int i = 2 * pairs; i < count; i++, bit += width) {
      numbers[i] = base + (Words.get(bytes, bit >>> 3) >>> (bit & 7) & mask);
    }
  }

  private static int length(int count, int width) {
    return (count * width + Byte.SIZE - 1) / Byte.SIZE;
  }
}
