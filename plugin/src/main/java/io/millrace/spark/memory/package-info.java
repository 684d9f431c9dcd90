/** Execution memory that is free, and pages of it. Any thread of a task may use it. */
@NullMarked
package io.millrace.spark.memory;

import org.jspecify.annotations.NullMarked;
