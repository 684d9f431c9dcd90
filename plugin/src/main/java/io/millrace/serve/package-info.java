/**
 * The serving side: look-up, packing, and fairness between readers. The server's state belongs to
 * the serving loop; a {@link io.millrace.serve.BlockStore} may be called on any thread, and on the
 * loop only for what it has in memory.
 */
@NullMarked
package io.millrace.serve;

import org.jspecify.annotations.NullMarked;
