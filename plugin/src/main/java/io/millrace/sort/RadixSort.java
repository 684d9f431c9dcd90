package io.millrace.sort;

import io.millrace.columns.bytes.Words;
import java.util.Arrays;

/**
 * Sorts words, most significant bits first. Words that differ only in their ids must come in the
 * order of those. Not having to sort those bits is what makes it quicker than a library's sort.
 */
final class RadixSort {
  private static final int BY_INSERTION = 32;

  /** More buckets than this are written more slowly, since their ends fall out of the caches. */
  private static final int WIDEST = 11;

  private final long[] words;
  private final long[] spare;
  private final int idBits;

  /** For each depth of the recursion, where its buckets end. */
  private final int[][] ends = new int[Long.SIZE][0];

  RadixSort(long[] words, long[] spare, int idBits) {
    this.words = words;
    this.spare = spare;
    this.idBits = idBits;
  }

  void sort(int from, int to) {
    if (to - from <= BY_INSERTION) {
      insert(from, to);
    } else {
      distribute(from, to, 0);
    }
  }

  private void distribute(int from, int to, int depth) {
    long varying = varyingBits(from, to);
    if (varying == 0) {
      return;
    }
    int top = Words.width(varying);
    int bottom = Long.numberOfTrailingZeros(varying);
    int shift = Math.max(bottom, top - Math.min(WIDEST, Words.width(to - from)));
    int buckets = 1 << (top - shift);
    if (ends[depth].length < buckets) {
      ends[depth] = new int[buckets];
    }
    int[] end = ends[depth];
    int largest = count(from, to, shift, end, buckets);
    scatter(from, to, shift, end, buckets);
    if (shift == bottom) {
      return;
    }
    // Small buckets that lie side by side are sorted as one, which saves a loop for each.
    int small = from;
    for (int bucket = 0, start = from; largest > BY_INSERTION && bucket < buckets; bucket++) {
      int next = from + end[bucket];
      if (next - start > BY_INSERTION) {
        insert(small, start);
        distribute(start, next, depth + 1);
        small = next;
      }
      start = next;
    }
    insert(small, to);
  }

  private long varyingBits(int from, int to) {
    long first = words[from];
    long varying = 0;
    for (int i = from; i < to; i++) {
      varying |= words[i] ^ first;
    }
    return varying & (-1L << idBits);
  }

  /** Notes where each bucket starts, and gives the size of the largest. */
  private int count(int from, int to, int shift, int[] starts, int buckets) {
    Arrays.fill(starts, 0, buckets, 0);
    for (int i = from; i < to; i++) {
      starts[(int) (words[i] >>> shift) & (buckets - 1)]++;
    }
    int largest = 0;
    for (int bucket = 0, start = 0; bucket < buckets; bucket++) {
      int size = starts[bucket];
      largest = Math.max(largest, size);
      starts[bucket] = start;
      start += size;
    }
    return largest;
  }

  /** Leaves each of the starts at its bucket's end. */
  private void scatter(int from, int to, int shift, int[] starts, int buckets) {
    for (int i = from; i < to; i++) {
      long word = words[i];
      spare[starts[(int) (word >>> shift) & (buckets - 1)]++] = word;
    }
    System.arraycopy(spare, 0, words, from, to - from);
  }

  private void insert(int from, int to) {
    for (int i = from + 1; i < to; i++) {
      long word = words[i];
      int at = i;
      for (; at > from && words[at - 1] > word; at--) {
        words[at] = words[at - 1];
      }
      words[at] = word;
    }
  }
}
