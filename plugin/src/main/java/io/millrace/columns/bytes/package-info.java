/** Checked reading and writing of bytes, for the rest of the format. It has no thread. */
@NullMarked
package io.millrace.columns.bytes;

import org.jspecify.annotations.NullMarked;
