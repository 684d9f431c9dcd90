/**
 * The interface of {@code rpc} on Spark's network library, with Spark's authentication and
 * encryption. Its callbacks come on Netty's threads.
 */
@NullMarked
package io.millrace.spark.netty;

import org.jspecify.annotations.NullMarked;
