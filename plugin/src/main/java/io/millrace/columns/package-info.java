/**
 * Column frames, the format of Spark SQL's shuffles: see docs/columns.md. It knows nothing of
 * Spark. A writer or a reader belongs to one thread at a time.
 */
@NullMarked
package io.millrace.columns;

import org.jspecify.annotations.NullMarked;
