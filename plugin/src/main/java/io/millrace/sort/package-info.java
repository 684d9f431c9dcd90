/** A stable sort of rows by packed keys. It knows nothing of Spark, and has no thread. */
@NullMarked
package io.millrace.sort;

import org.jspecify.annotations.NullMarked;
