/** The marks that set the public API off from the internals. */
@NullMarked
package io.millrace.api;

import org.jspecify.annotations.NullMarked;
