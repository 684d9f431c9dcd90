/**
 * The UCX carrier: the handshake, and rendezvous into registered windows. It runs on a small
 * interface to UCX, the fabric, which belongs to one loop. That calls back on the loop, and never
 * from inside a call that was made to it.
 */
@NullMarked
package io.millrace.carrier.ucx;

import org.jspecify.annotations.NullMarked;
