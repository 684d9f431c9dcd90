/** Where loggers come from, and how text is made fit to print. Any thread may call it. */
@NullMarked
package io.millrace.log;

import org.jspecify.annotations.NullMarked;
