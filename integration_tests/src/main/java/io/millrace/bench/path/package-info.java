/**
 * What the transport benchmark moves, and the ways to move it that need no Spark. Readers may be
 * shared between threads; a verifier belongs to one.
 */
@NullMarked
package io.millrace.bench.path;

import org.jspecify.annotations.NullMarked;
