package io.millrace.spark.codec;

import java.io.IOException;

/** Decompresses one block after another, into a buffer of its own. */
public interface Decompressor {

  /** Begins the input's current block. */
  void open() throws IOException;

  /** Puts the block's next bytes at the start of {@link #buffer}; their count, or -1 at its end. */
  int fill() throws IOException;

  byte[] buffer();

  /** Whether the input's next byte would begin one of the codec's frames. */
  default boolean isBetweenFrames() {
    return true;
  }

  /** Frees what the block needed, whether or not it was read to its end. */
  default void closeBlock() throws IOException {}

  /** After the last block: frees what the garbage collector would not. */
  default void release() {}

  /** Whether damage to a block is sure to be found here, before its bytes are handed on. */
  boolean verifies();
}
