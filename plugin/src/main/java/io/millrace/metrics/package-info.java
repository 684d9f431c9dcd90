/** The one table of counters, and latency histograms. Any thread may record and read. */
@NullMarked
package io.millrace.metrics;

import org.jspecify.annotations.NullMarked;
