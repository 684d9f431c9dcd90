/**
 * The directory on Spark's driver, and an executor's way to it. Each endpoint has one RPC thread of
 * its own. The client never blocks, and any thread may call it.
 */
@NullMarked
package io.millrace.spark.driver;

import org.jspecify.annotations.NullMarked;
