/** The forms of a column of numbers, one in each class. They hold no state. */
@NullMarked
package io.millrace.columns.numbers;

import org.jspecify.annotations.NullMarked;
