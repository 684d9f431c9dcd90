package io.millrace.carrier.netty;

import io.netty.channel.Channel;
import io.netty.channel.ChannelOutboundBuffer;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Closes a channel whose reader takes no more bytes, or a frozen one would pin windows for ever. It
 * counts looks on the channel's own thread, so the time that this spends waiting for a disk, or
 * paused, is not held against the reader.
 */
final class SendDeadline implements Runnable {
  private static final int LOOKS = 8;

  private final Channel channel;
  private @Nullable Object lastMessage;
  private long lastProgress;
  private int looksInVain;

  private SendDeadline(Channel channel) {
    this.channel = channel;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It is the same future.
  static void watch(Channel channel, long timeoutNanos) {
    long pause = timeoutNanos / LOOKS;
    Future<?> looks =
        channel
            .eventLoop()
            .scheduleWithFixedDelay(new SendDeadline(channel), pause, pause, TimeUnit.NANOSECONDS);
    channel.closeFuture().addListener(unused -> looks.cancel(false));
  }

  @Override
  @SuppressWarnings({"FutureReturnValueIgnored", "ReferenceEquality"}) // Buffers compare bytes.
  public void run() {
    ChannelOutboundBuffer unsent = channel.unsafe().outboundBuffer();
    Object message = unsent == null ? null : unsent.current();
    long progress = message == null ? 0 : unsent.currentProgress();
    boolean stands = message != null && message == lastMessage && progress == lastProgress;
    looksInVain = stands ? looksInVain + 1 : 0;
    lastMessage = message;
    lastProgress = progress;
    if (looksInVain >= LOOKS) {
      channel.close();
    }
  }
}
