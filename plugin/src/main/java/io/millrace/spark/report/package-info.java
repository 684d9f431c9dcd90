/**
 * What tasks and executors have done, and the driver's sum of it. A reader's {@code Usage} goes
 * into its executor's {@code Report}, and that into the driver's {@code Ledger}. Thread-safe.
 */
@NullMarked
package io.millrace.spark.report;

import org.jspecify.annotations.NullMarked;
