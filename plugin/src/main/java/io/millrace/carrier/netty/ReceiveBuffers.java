package io.millrace.carrier.netty;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.Channel;
import org.jspecify.annotations.Nullable;

/**
 * The memory that large replies arrive in. Spark's pool frees its chunks as they empty and clears
 * new ones, which takes a tenth of a fetch's processor time. This one keeps its first chunk.
 */
final class ReceiveBuffers implements AutoCloseable {
  private static final int LARGE_REPLY = 256 * 1024;
  private static final int PAGE_BYTES = 8192;

  /** A chunk has two to the power of this many pages, and so 32 MiB. */
  private static final int CHUNK_ORDER = 12;

  private final PooledByteBufAllocator pool =
      new PooledByteBufAllocator(true, 1, 1, PAGE_BYTES, CHUNK_ORDER, 0, 0, false);
  private @Nullable ByteBuf anchor;
  private boolean usable = true;

  /** Moves a channel here at its first large reply, unless Spark's settings keep it on the heap. */
  void onReply(Channel channel, long bytes) {
    if (bytes >= LARGE_REPLY
        && !pool.equals(channel.alloc())
        && channel.alloc().isDirectBufferPooled()) {
      adopt(channel);
    }
  }

  private synchronized void adopt(Channel channel) {
    try {
      if (anchor == null && usable) {
        anchor = pool.directBuffer(PAGE_BYTES);
      }
    } catch (OutOfMemoryError e) {
      usable = false; // Spark's pool has smaller chunks.
    }
    if (usable) {
      channel.config().setAllocator(pool);
    }
  }

  @Override
  public synchronized void close() {
    usable = false;
    if (anchor != null) {
      anchor.release();
      anchor = null;
    }
  }
}
