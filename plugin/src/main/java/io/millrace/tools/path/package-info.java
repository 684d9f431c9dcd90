/**
 * What a benchmark moves, and how Millrace moves it. Readers may be shared between threads; a
 * verifier belongs to one.
 */
@NullMarked
package io.millrace.tools.path;

import org.jspecify.annotations.NullMarked;
