/** The paths that the transport benchmark compares. They are opened on the main thread. */
@NullMarked
package io.millrace.bench.path;

import org.jspecify.annotations.NullMarked;
