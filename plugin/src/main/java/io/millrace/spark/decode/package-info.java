/**
 * Turns slices into the bytes that a deserializer reads. No decompressor ever sees past the end of
 * a block, so a fault is always blamed on the block that has it. It runs on the thread that reads.
 */
@NullMarked
package io.millrace.spark.decode;

import org.jspecify.annotations.NullMarked;
