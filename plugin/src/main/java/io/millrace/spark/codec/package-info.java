/**
 * How shuffles are compressed and encrypted, for the writer and the reader alike. An {@code
 * Encryption} belongs to one of those; the rest is immutable, for any thread.
 */
@NullMarked
package io.millrace.spark.codec;

import org.jspecify.annotations.NullMarked;
