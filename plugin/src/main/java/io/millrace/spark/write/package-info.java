/**
 * Writes a map task's output, in Spark's format. It runs on the task's thread; only a request to
 * spill may come from another.
 */
@NullMarked
package io.millrace.spark.write;

import org.jspecify.annotations.NullMarked;
