/** How shuffles are compressed, for the writer and the reader alike. Immutable, for any thread. */
@NullMarked
package io.millrace.spark.codec;

import org.jspecify.annotations.NullMarked;
