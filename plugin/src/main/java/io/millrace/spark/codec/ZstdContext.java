package io.millrace.spark.codec;

import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdException;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The native state of a Zstandard decoder. Any thread may close it, and no call waits for input.
 *
 * <p>It stays reachable until its task ends, so it holds no buffer, unlike the library's streams.
 */
final class ZstdContext {
  static final int BUFFER_BYTES = 32 * 1024;

  private static final byte FIRST_BYTE = 0x28;

  /** The library streams only between direct buffers. They keep nothing from call to call. */
  private record Scratch(ByteBuffer stored, ByteBuffer plain) {}

  private static final ThreadLocal<Scratch> SCRATCH =
      ThreadLocal.withInitial(
          () ->
              new Scratch(
                  ByteBuffer.allocateDirect(BUFFER_BYTES),
                  ByteBuffer.allocateDirect(BUFFER_BYTES)));

  private @Nullable ZstdDecompressCtx context = new ZstdDecompressCtx();
  private boolean insideFrame;

  /**
   * Takes some of {@code stored}, and gives the count of bytes that it put into {@code plain}.
   * Without stored bytes, it gives what it has held back.
   */
  synchronized int decompress(ByteBuffer stored, byte[] plain) throws IOException {
    if (context == null) {
      throw new IOException("The decompressor is closed");
    }
    Scratch scratch = SCRATCH.get();
    int offered = Math.min(stored.remaining(), BUFFER_BYTES);
    ByteBuffer from = scratch.stored().clear().put(0, stored, stored.position(), offered);
    ByteBuffer to = scratch.plain().clear();
    from.limit(offered);
    try {
      do {
        insideFrame = true; // It stays so after a fault.
        insideFrame = !context.decompressDirectByteBufferStream(to, from);
      } while (!insideFrame && to.hasRemaining() && isAtFrame(from));
    } catch (ZstdException e) {
      throw new IOException(e.getMessage(), e);
    }
    stored.position(stored.position() + from.position());
    to.get(0, plain, 0, to.position());
    return to.position();
  }

  /** What else follows a frame is the caller's to judge. */
  private static boolean isAtFrame(ByteBuffer stored) {
    return stored.hasRemaining() && stored.get(stored.position()) == FIRST_BYTE;
  }

  synchronized boolean isInsideFrame() {
    return insideFrame;
  }

  /** Forgets a frame that was damaged or left unfinished. */
  synchronized void dropFrame() {
    if (insideFrame && context != null) {
      context.reset();
      insideFrame = false;
    }
  }

  synchronized void close() {
    if (context != null) {
      context.close();
      context = null;
    }
  }
}
