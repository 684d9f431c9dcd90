/**
 * What both carriers have in common: their interface, connections, requests and deadlines. A reader
 * holds a {@link io.millrace.carrier.Connection} on the fetching loop, and the server holds the
 * other end, a {@link io.millrace.carrier.Session}, on the serving loop.
 */
@NullMarked
package io.millrace.carrier;

import org.jspecify.annotations.NullMarked;
