/**
 * A reduce task's reader: which blocks it wants, and their records. It runs on the task's thread.
 */
@NullMarked
package io.millrace.spark.read;

import org.jspecify.annotations.NullMarked;
