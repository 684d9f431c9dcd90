/**
 * Where a reader's bytes come from: files, UCX or Netty, as slices of blocks of exact lengths. All
 * of it runs on the thread that reads; only {@code Sources.close} may come from another.
 */
@NullMarked
package io.millrace.spark.source;

import org.jspecify.annotations.NullMarked;
