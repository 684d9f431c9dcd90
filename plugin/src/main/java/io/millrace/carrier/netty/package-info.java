/**
 * The Netty carrier, on Spark's network library and with Spark's authentication and encryption.
 * Netty's threads bring each request and reply to a loop.
 */
@NullMarked
package io.millrace.carrier.netty;

import org.jspecify.annotations.NullMarked;
