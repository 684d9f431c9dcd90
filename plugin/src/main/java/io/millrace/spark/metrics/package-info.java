/** The reports in Spark's metrics system. A sink reads them on its own thread, and never waits. */
@NullMarked
package io.millrace.spark.metrics;

import org.jspecify.annotations.NullMarked;
