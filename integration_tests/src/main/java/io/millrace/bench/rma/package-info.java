/**
 * Raw one-sided UCX, as a reference for the transport benchmark. A target has a thread of its own.
 */
@NullMarked
package io.millrace.bench.rma;

import org.jspecify.annotations.NullMarked;
