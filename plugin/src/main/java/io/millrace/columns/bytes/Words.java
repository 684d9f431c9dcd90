package io.millrace.columns.bytes;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;

/** Numbers inside byte arrays. Every access is checked, so no frame can crash the JVM. */
public final class Words {
  public static final int BYTES = Long.BYTES;

  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

  private Words() {}

  public static long get(byte[] bytes, int at) {
    return (long) LONGS.get(bytes, at);
  }

  public static void set(byte[] bytes, int at, long word) {
    LONGS.set(bytes, at, word);
  }

  public static int getHalf(byte[] bytes, int at) {
    return (int) INTS.get(bytes, at);
  }

  public static void setHalf(byte[] bytes, int at, int half) {
    INTS.set(bytes, at, half);
  }

  /** A view of so many bytes, rounded up to half words. */
  public static IntBuffer halves(byte[] bytes, int at, int length) {
    return ByteBuffer.wrap(bytes, at, length + 3).order(ByteOrder.LITTLE_ENDIAN).asIntBuffer();
  }

  /** The length, rounded up to whole words. */
  public static int padded(int length) {
    return (length + BYTES - 1) & -BYTES;
  }

  /** Copies bytes and pads them with zeros. The source must reach to the end of the last word. */
  public static void copyPadded(byte[] source, int from, byte[] target, int to, int length) {
    if (length <= 0) {
      return;
    }
    int last = (length - 1) & -BYTES;
    if (last > 2 * BYTES) {
      System.arraycopy(source, from, target, to, last);
    } else {
      // A loop would end where the processor does not expect it, which costs more than a word.
      int middle = Math.min(BYTES, last);
      set(target, to, get(source, from));
      set(target, to + middle, get(source, from + middle));
    }
    set(target, to + last, get(source, from + last) & (-1L >>> (-length * Byte.SIZE)));
  }

  /** The bits that the number needs, if it has no sign. */
  public static int width(long number) {
    return Long.SIZE - Long.numberOfLeadingZeros(number);
  }

  /** What gives 1 when it is multiplied with this odd number, in 64 bits. */
  public static long inverse(long odd) {
    long inverse = odd;
    while (inverse * odd != 1) {
      inverse *= 2 - inverse * odd; // Newton's step, which doubles the bits that are right.
    }
    return inverse;
  }

  /** Maps 0, -1, 1, -2 and so on to 0, 1, 2, 3. */
  public static long zigzag(long number) {
    return (number << 1) ^ (number >> 63);
  }

  public static long unzigzag(long number) {
    return (number >>> 1) ^ -(number & 1);
  }
}
