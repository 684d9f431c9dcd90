package io.millrace.columns.values;

import io.millrace.columns.bytes.Malformed;
import io.millrace.columns.bytes.Words;
import io.millrace.columns.numbers.Numbers;
import java.util.Arrays;

/**
 * Spark's arrays, each of which is a size, a bit for each element that is null, and the elements.
 * The elements of all lists make one column: of words, of half words, or of values.
 */
final class Lists implements Layout {
  /** In place of an element's bytes, for elements that point. */
  private static final int POINTERS = 0;

  @Override
  public boolean write(Values lists, ValueWriter out) {
    int elements = 0;
    int bitmapWords = 0;
    for (int i = 0; i < lists.count; i++) {
      int length = lists.lengths[i];
      long size = length < Words.BYTES || length % Words.BYTES != 0 ? -1 : lists.word(i, 0);
      if (size < 0 || size > length || end((int) size, Integer.BYTES) > length) {
        return false;
      }
      elements += (int) size;
      bitmapWords += bitmapWords((int) size);
    }
    int step = fits(lists, Words.BYTES) ? Words.BYTES : Integer.BYTES;
    if (fits(lists, step)) {
      writeHeads(lists, step, bitmapWords, out);
      out.write(gather(lists, step, out.scratch(elements)), elements);
      return true;
    }
    Values values = new Values(lists.bytes, elements);
    if (!follow(lists, values)) {
      return false;
    }
    writeHeads(lists, POINTERS, bitmapWords, out);
    out.write(values);
    return true;
  }

  private static int bitmapWords(int size) {
    return (size + Long.SIZE - 1) / Long.SIZE;
  }

  /** The offset of the first element. */
  private static int start(int size) {
    return Words.BYTES * (1 + bitmapWords(size));
  }

  private static int end(int size, int step) {
    return start(size) + Words.padded(size * step);
  }

  private static int size(Values lists, int list) {
    return (int) lists.word(list, 0);
  }

  /** Whether all lists end after elements of so many bytes, with padding of zeros. */
  private static boolean fits(Values lists, int step) {
    for (int i = 0; i < lists.count; i++) {
      int size = size(lists, i);
      int length = lists.lengths[i];
      if (end(size, step) != length
          || (size * step % Words.BYTES != 0
              && lists.word(i, length - Words.BYTES) >>> Integer.SIZE != 0)) {
        return false;
      }
    }
    return true;
  }

  private static boolean follow(Values lists, Values values) {
    for (int i = 0, entry = 0; i < lists.count; i++) {
      int size = size(lists, i);
      int next = end(size, Words.BYTES);
      for (int j = 0; j < size && next <= lists.lengths[i]; j++, entry++) {
        long word = lists.word(i, start(size) + j * Words.BYTES);
        int length = Pointer.follow(word, lists.bytes, lists.starts[i], lists.lengths[i], next);
        if (length == Pointer.NOWHERE) {
          return false;
        }
        values.starts[entry] = lists.starts[i] + next;
        values.lengths[entry] = length;
        next += Words.padded(length);
      }
      if (next != lists.lengths[i]) {
        return false;
      }
    }
    return true;
  }

  private static long[] gather(Values lists, int step, long[] column) {
    for (int i = 0, entry = 0; i < lists.count; i++) {
      int size = size(lists, i);
      for (int j = 0, at = lists.starts[i] + start(size); j < size; j++, at += step) {
        column[entry++] =
            step == Words.BYTES
                ? Words.get(lists.bytes, at)
                : Integer.toUnsignedLong(Words.getHalf(lists.bytes, at));
      }
    }
    return column;
  }

  private static void writeHeads(Values lists, int step, int bitmapWords, ValueWriter out) {
    out.numbers.writeByte(step);
    long[] sizes = out.scratch(lists.count);
    long[] bitmaps = new long[bitmapWords];
    for (int i = 0, entry = 0; i < lists.count; i++) {
      sizes[i] = size(lists, i);
      for (int at = Words.BYTES; at < start((int) sizes[i]); at += Words.BYTES) {
        bitmaps[entry++] = lists.word(i, at);
      }
    }
    out.write(sizes, lists.count);
    out.write(bitmaps, bitmapWords);
  }

  @Override
  public Values read(int count, ValueReader in) {
    int step = in.numbers.readCount(Words.BYTES);
    long[] read = in.readNumbers(count);
    int[] sizes = new int[count];
    int elements = 0;
    int bitmapWords = 0;
    for (int i = 0; i < count; i++) {
      sizes[i] = Values.checked(read[i]);
      elements += sizes[i];
      bitmapWords += bitmapWords(sizes[i]);
      Malformed.unless(elements <= ValueReader.MOST_ENTRIES);
    }
    long[] bitmaps = Numbers.read(bitmapWords, in.numbers);
    Values lists =
        step == POINTERS
            ? place(in.read(elements), sizes)
            : scatter(in.readNumbers(elements), sizes, step);
    for (int i = 0, entry = 0; i < count; i++) {
      lists.setWord(i, 0, sizes[i]);
      for (int at = Words.BYTES; at < start(sizes[i]); at += Words.BYTES) {
        lists.setWord(i, at, bitmaps[entry++]);
      }
    }
    return lists;
  }

  private static Values scatter(long[] column, int[] sizes, int step) {
    Values lists = Values.blank(Arrays.stream(sizes).map(size -> end(size, step)).toArray());
    for (int i = 0, entry = 0; i < sizes.length; i++) {
      for (int j = 0, at = lists.starts[i] + start(sizes[i]); j < sizes[i]; j++, at += step) {
        if (step == Words.BYTES) {
          Words.set(lists.bytes, at, column[entry++]);
        } else {
          Words.setHalf(lists.bytes, at, (int) column[entry++]);
        }
      }
    }
    return lists;
  }

  private static Values place(Values values, int[] sizes) {
    int[] lengths = new int[sizes.length];
    for (int i = 0, entry = 0; i < sizes.length; i++) {
      long length = end(sizes[i], Words.BYTES);
      for (int j = 0; j < sizes[i]; j++) {
        length += Words.padded(values.lengths[entry++]);
      }
      lengths[i] = Values.checked(length);
    }
    Values lists = Values.blank(lengths);
    for (int i = 0, entry = 0; i < sizes.length; i++) {
      for (int j = 0, next = end(sizes[i], Words.BYTES); j < sizes[i]; j++) {
        lists.put(i, next, values, entry);
        long word = Pointer.to(next, values.lengths[entry]);
        lists.setWord(i, start(sizes[i]) + j * Words.BYTES, word);
        next += Words.padded(values.lengths[entry++]);
      }
    }
    return lists;
  }
}
