/**
 * The baseline of the transport benchmark, and its only user of Spark. Blocks arrive on Netty's
 * threads, and are verified on the caller's.
 */
@NullMarked
package io.millrace.bench.netty;

import org.jspecify.annotations.NullMarked;
