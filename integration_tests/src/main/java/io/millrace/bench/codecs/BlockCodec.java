package io.millrace.bench.codecs;

import java.io.IOException;

/** A way to store a block. One thread uses it for all blocks, so it may keep its contexts. */
interface BlockCodec extends AutoCloseable {
  /**
   * Gives the stored length.
   *
   * @param rows a whole block in {@code UnsafeRowSerializer}'s form, never empty
   * @param stored where it goes: room for twice the rows, and 64 KiB
   */
  int encode(int fields, byte[] rows, byte[] stored) throws IOException;

  /**
   * Gives the rows' length.
   *
   * @param stored exactly what {@link #encode} made
   * @param rows where they go, with room for them
   */
  int decode(byte[] stored, byte[] rows) throws IOException;

  @Override
  default void close() {}
}
