package io.millrace.spark.combine;

import org.apache.spark.util.SizeEstimator;
import org.apache.spark.util.collection.AppendOnlyMap;
import org.jspecify.annotations.Nullable;

/**
 * Watches a table's size, by its records alone: no clock, and nothing that differs between runs.
 *
 * <p>Spark's tables estimate their whole size about 90 times in their first 10,000 records, which
 * takes longer than combining them. This measures single entries, ten for each of those estimates,
 * and takes the records since the last for as large. It estimates the table when that calls for it,
 * and now and then for a rare large record that fell between two measures.
 */
final class Growth {
  /** A slot in the table, an entry, and the pair that a writer files it under. */
  private static final int ENTRY_BYTES = 96;

  private static final int NUMBER_BYTES = 24;

  /** Over a long run of records, Spark's ever rarer estimates are the cheaper ones. */
  private static final int MOST_ESTIMATES = 16;

  /** A combiner that is as large as so many values is taken to collect them. */
  private static final int GROUP_VALUES = 8;

  /** A value's place in a collection. */
  private static final int REFERENCE_BYTES = 16;

  /** Up to about this size Spark's estimates miss no entry, and cost little. */
  private static final int FEW_KEYS = 100;

  private final AppendOnlyMap<?, ?> table;
  private final long limit;
  private long records;
  private long recordsMeasured;
  private long measureAt = 1;
  private long lookAt = 100; // Until then, each record is measured.
  private boolean onlyNumbers = true;
  private long keysMeasured;
  private long bound;
  private int estimates;

  Growth(AppendOnlyMap<?, ?> table, long limit) {
    this.table = table;
    this.limit = limit;
  }

  /** Counts a record that went into this combiner, and says whether the table may take no more. */
  boolean isFullAfter(@Nullable Object key, @Nullable Object value, @Nullable Object combiner) {
    onlyNumbers &= isNumber(key) && isNumber(combiner);
    if (++records < measureAt) {
      return false;
    }
    long combinerBytes = sizeOf(combiner);
    if (isGroup(combinerBytes, value)) {
      return true;
    }
    long newKeys = table.size() - keysMeasured;
    // A number only takes the place of another.
    long grown = isNumber(combiner) ? newKeys : records - recordsMeasured;
    bound += grown * combinerBytes + (newKeys == 0 ? 0 : newKeys * (ENTRY_BYTES + sizeOf(key)));
    keysMeasured = table.size();
    recordsMeasured = records;
    measureAt = records + 1 + records / 100;
    if (bound >= limit) {
      estimates++;
    } else if (onlyNumbers || records < lookAt) {
      return false;
    }
    lookAt = records + (table.size() <= FEW_KEYS ? records / 10 : records);
    bound = SizeEstimator.estimate(table);
    return bound > limit / 2 || estimates == MOST_ESTIMATES;
  }

  /**
   * Each measure would walk a whole group, and so would the first estimates of the table that takes
   * over. So groups are handed over while they are small.
   */
  private static boolean isGroup(long combinerBytes, @Nullable Object value) {
    return combinerBytes > GROUP_VALUES * (NUMBER_BYTES + REFERENCE_BYTES)
        && combinerBytes > GROUP_VALUES * (sizeOf(value) + REFERENCE_BYTES);
  }

  private static long sizeOf(@Nullable Object value) {
    return isNumber(value) ? NUMBER_BYTES : SizeEstimator.estimate(value);
  }

  private static boolean isNumber(@Nullable Object value) {
    return value instanceof Long || value instanceof Integer || value instanceof Double;
  }
}
