/** The public API, which wires the other packages together. Any thread may call it. */
@NullMarked
package io.millrace.transport;

import org.jspecify.annotations.NullMarked;
