/**
 * What all tasks of an executor share: its transport, which a background thread starts, and its
 * shuffle files. Thread-safe.
 */
@NullMarked
package io.millrace.spark.executor;

import org.jspecify.annotations.NullMarked;
