/** Checked reading and writing of bytes, for the format and the sort. It has no thread. */
@NullMarked
package io.millrace.columns.bytes;

import org.jspecify.annotations.NullMarked;
