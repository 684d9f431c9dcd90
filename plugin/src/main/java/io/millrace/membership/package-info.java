/**
 * Who exists, at which address, and how healthy. Directories are thread-safe and never block their
 * caller, which is usually a loop.
 */
@NullMarked
package io.millrace.membership;

import org.jspecify.annotations.NullMarked;
