/**
 * A small interface to a network that has requests, replies and failure of its own, which the Netty
 * carrier runs on. Its methods never block, and it calls back on any thread.
 */
@NullMarked
package io.millrace.rpc;

import org.jspecify.annotations.NullMarked;
