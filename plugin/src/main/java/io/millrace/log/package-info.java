/** Where loggers come from. Any thread may ask for one. */
@NullMarked
package io.millrace.log;

import org.jspecify.annotations.NullMarked;
