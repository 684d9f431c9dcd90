package io.millrace.columns.numbers;

import io.millrace.columns.bytes.ByteWriter;
import io.millrace.columns.bytes.Words;

/**
 * Numbers on their way to be written, and the figures to choose their form by.
 *
 * @param numbers the form that takes them may overwrite them
 * @param depth how many forms they have come through
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record Column(long[] numbers, int count, long min, long max, int depth) {
  private static final int MOST_SAMPLES = 32;

  static Column of(long[] numbers, int count, int depth) {
    long min = numbers[0];
    long max = min;
    for (int i = 1; i < count; i++) {
      min = Math.min(min, numbers[i]);
      max = Math.max(max, numbers[i]);
    }
    return new Column(numbers, count, min, max, depth);
  }

  /** 1 or 0, without a branch that the processor would have to guess. */
  static int differ(long one, long other) {
    long difference = one ^ other;
    return (int) ((difference | -difference) >>> 63);
  }

  /** The bits for each number, if they are only packed. */
  int width() {
    return Words.width(max - min);
  }

  int samples() {
    return Math.min(MOST_SAMPLES, 3 + count / 8);
  }

  /** A sample's index, never 0. They are spread unevenly, so that no period hides from them. */
  int place(int sample) {
    long fraction = Integer.toUnsignedLong((sample + 1) * 0x9e3779b9);
    return 1 + (int) ((fraction * (count - 1)) >>> Integer.SIZE);
  }

  long sample(int sample) {
    return numbers[place(sample)];
  }

  /** About how many differ from the one before. */
  int runs() {
    int changes = 0;
    for (int sample = 0; sample < samples(); sample++) {
      changes += differ(numbers[place(sample)], numbers[place(sample) - 1]);
    }
    return 1 + (count - 1) * changes / samples();
  }

  /** The samples' mean distance from a number. */
  long spread(long from) {
    long sum = 0;
    for (int sample = 0; sample < samples(); sample++) {
      sum += Math.abs(sample(sample) - from);
    }
    return sum / samples();
  }

  /** Writes numbers that a form has made of these. */
  void writePart(long[] part, int partCount, ByteWriter out) {
    Numbers.write(part, partCount, depth + 1, out);
  }
}
