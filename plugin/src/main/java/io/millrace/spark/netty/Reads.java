package io.millrace.spark.netty;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.util.UncheckedBooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Where one channel's reads go. Within a reply, each goes on in the buffer that the last left
 * unfilled. A buffer for each would spread a reply over half as much memory again, and move it up
 * to a tenth slower. Confined to the channel's thread.
 */
final class Reads extends AdaptiveRecvByteBufAllocator {
  /**
   * Netty's own limit of 64 KiB would cut half of a codec's frames in two, at the cost of a copy.
   */
  private static final int LARGEST = 128 * 1024;

  private static final int LEAST_ROOM = 4096;

  private boolean sharing;
  private @Nullable ByteBuf unfilled;

  private Reads(boolean sharing) {
    super(64, 2048, LARGEST);
    this.sharing = sharing;
  }

  /**
   * For a bootstrap, since a channel settles this at its first read. Encrypted reads share no
   * buffer, as TLS may write to the rest of one that it is given.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // It is the same future.
  static void install(Channel channel, boolean encrypted) {
    Reads reads = new Reads(!encrypted);
    channel.config().setRecvByteBufAllocator(reads);
    channel.closeFuture().addListener(unused -> reads.onClosed());
  }

  /** At the end of a reply, so that an idle channel holds no buffer. */
  static void onReply(Channel channel) {
    if (channel.config().getRecvByteBufAllocator() instanceof Reads reads) {
      reads.letGo();
    }
  }

  @Override
  @SuppressWarnings("deprecation") // Netty's own signature.
  public ExtendedHandle newHandle() {
    return new Sharing((ExtendedHandle) super.newHandle());
  }

  private void onClosed() {
    sharing = false;
    letGo();
  }

  private void letGo() {
    if (unfilled != null) {
      unfilled.release();
      unfilled = null;
    }
  }

  private final class Sharing extends DelegatingHandle implements ExtendedHandle {
    private final ExtendedHandle sizes;

    Sharing(ExtendedHandle sizes) {
      super(sizes);
      this.sizes = sizes;
    }

    @Override
    public ByteBuf allocate(ByteBufAllocator allocator) {
      if (!sharing) {
        return sizes.allocate(allocator);
      }
      if (unfilled == null) {
        unfilled = sizes.allocate(allocator);
      }
      return unfilled.retainedSlice(unfilled.writerIndex(), unfilled.writableBytes()).clear();
    }

    @Override
    public void lastBytesRead(int bytes) {
      sizes.lastBytesRead(bytes);
      if (unfilled != null) {
        unfilled.writerIndex(unfilled.writerIndex() + Math.max(0, bytes));
        if (unfilled.writerIndex() == 0 || unfilled.writableBytes() < LEAST_ROOM) {
          letGo();
        }
      }
    }

    @Override
    public boolean continueReading(UncheckedBooleanSupplier mayHaveMore) {
      return sizes.continueReading(mayHaveMore);
    }
  }
}
