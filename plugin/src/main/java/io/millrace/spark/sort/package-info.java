/**
 * The step that gives Spark's sort its rows in sorted runs. It is planned on the driver, and runs
 * on the task's thread.
 */
@NullMarked
package io.millrace.spark.sort;

import org.jspecify.annotations.NullMarked;
