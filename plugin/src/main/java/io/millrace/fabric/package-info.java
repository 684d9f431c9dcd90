/**
 * A small interface to the network: connect, send, receive, close. A fabric belongs to one loop. It
 * calls back on that loop, and never from inside a call that was made to it.
 */
@NullMarked
package io.millrace.fabric;

import org.jspecify.annotations.NullMarked;
