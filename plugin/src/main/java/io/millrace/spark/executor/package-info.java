/**
 * What all tasks of an executor share: its transport, which a background thread starts, its shuffle
 * files, and its report to the driver. Thread-safe.
 */
@NullMarked
package io.millrace.spark.executor;

import org.jspecify.annotations.NullMarked;
