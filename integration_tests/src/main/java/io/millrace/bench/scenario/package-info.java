/**
 * The options, scenarios and report of the transport benchmark, free of Spark. They run on the main
 * thread, which starts a thread for each reader.
 */
@NullMarked
package io.millrace.bench.scenario;

import org.jspecify.annotations.NullMarked;
