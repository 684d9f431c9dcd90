/**
 * The layouts of a column of rows, strings or nested values, one in each class. A writer or a
 * reader belongs to one thread at a time.
 */
@NullMarked
package io.millrace.columns.values;

import org.jspecify.annotations.NullMarked;
