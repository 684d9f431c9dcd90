package io.millrace.spark.write;

import java.io.IOException;
import java.io.OutputStream;
import java.util.function.Supplier;

/**
 * A stream that carries one block after another. Serializers and codecs flush and close what they
 * write to, so both do nothing here.
 */
abstract class BlockStream extends OutputStream {
  private final byte[] single = new byte[1];

  /** Passes bytes on to whichever stream is supplied at the time. */
  static BlockStream to(Supplier<OutputStream> target) {
    return new BlockStream() {
      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        target.get().write(bytes, offset, length);
      }
    };
  }

  @Override
  public abstract void write(byte[] bytes, int offset, int length) throws IOException;

  @Override
  public final void write(int value) throws IOException {
    single[0] = (byte) value;
    write(single, 0, 1);
  }

  /** Before a block's first bytes, or its first after a spill: so many of them end a record. */
  void beginInsideRecord(long bytesLeft) {}

  /** Passes on all of the current block. A block without bytes stays empty. */
  void endBlock() throws IOException {}

  /** Frees what the garbage collector would not. */
  void release() {}
}
