/**
 * The options, scenarios and report of the transport benchmark. They run on the main thread, which
 * starts a thread for each reader.
 */
@NullMarked
package io.millrace.tools.scenario;

import org.jspecify.annotations.NullMarked;
