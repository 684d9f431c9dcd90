/** Combines records by key, for the writer and the reader. It runs on the task's thread. */
@NullMarked
package io.millrace.spark.combine;

import org.jspecify.annotations.NullMarked;
