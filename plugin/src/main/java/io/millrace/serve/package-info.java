/**
 * The serving side: look-up, packing, and fairness between readers. The server's state belongs to
 * the serving loop; a {@link io.millrace.serve.BlockStore} is only called on I/O threads.
 */
@NullMarked
package io.millrace.serve;

import org.jspecify.annotations.NullMarked;
