/**
 * Where a reader's bytes come from: files, a carrier or Spark's fetcher, as slices of blocks of
 * exact lengths. All of it runs on the thread that reads; only {@code Sources.close} may come from
 * another.
 */
@NullMarked
package io.millrace.spark.source;

import org.jspecify.annotations.NullMarked;
