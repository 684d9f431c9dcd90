package io.millrace.carrier.ucx.jucx;

import com.sun.jna.Pointer;
import java.nio.ByteBuffer;

/**
 * Zeroed native memory for the length of a call. JNA's own cannot be closed before 5.12, and an
 * older JNA, as from Hadoop, may stand before ours on the class path.
 */
final class NativeBuffer implements AutoCloseable {
  private final Pointer pointer;
  private final int size;

  NativeBuffer(int size) {
    this.pointer = Libc.allocate(size);
    this.size = size;
  }

  Pointer pointer() {
    return pointer;
  }

  ByteBuffer bytes() {
    return pointer.getByteBuffer(0, size);
  }

  @Override
  public void close() {
    Libc.free(pointer);
  }
}
