/** The command line behind {@code ci/bench}. It runs on the main thread. */
@NullMarked
package io.millrace.bench;

import org.jspecify.annotations.NullMarked;
