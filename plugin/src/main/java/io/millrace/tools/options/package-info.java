/** The options that commands share, and how their values are read. They run on the main thread. */
@NullMarked
package io.millrace.tools.options;

import org.jspecify.annotations.NullMarked;
