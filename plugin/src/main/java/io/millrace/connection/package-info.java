/**
 * Peers, the handshake, pending requests, deadlines and clean-up. A reader holds a {@link
 * io.millrace.connection.Connection} on the fetching loop, and the server holds the other end, a
 * {@link io.millrace.connection.Session}, on the serving loop.
 */
@NullMarked
package io.millrace.connection;

import org.jspecify.annotations.NullMarked;
