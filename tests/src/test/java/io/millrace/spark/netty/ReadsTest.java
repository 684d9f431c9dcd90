package io.millrace.spark.netty;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.RecvByteBufAllocator.ExtendedHandle;
import io.netty.channel.embedded.EmbeddedChannel;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** Drives the handle as a channel's read loop does. */
class ReadsTest {
  private static final int SEED = 1;

  private final UnpooledByteBufAllocator memory = new UnpooledByteBufAllocator(true);
  private final EmbeddedChannel channel = new EmbeddedChannel();
  private final SplittableRandom random = new SplittableRandom(SEED);
  private final List<Read> reads = new ArrayList<>();
  private ExtendedHandle handle;

  private record Read(ByteBuf buffer, ByteBuffer bytes) {}

  @Test
  void unevenReadsTakeLittleMoreMemoryThanTheirBytesAndKeepThem() {
    open(false);
    long bytes = 0;
    while (bytes < 4 << 20) {
      bytes += read(random.nextBoolean() ? 1 << 20 : random.nextInt(1, 60_000));
    }

    assertThat(held()).as("seed %d", SEED).isBetween(bytes, bytes + bytes / 16);
    for (Read read : reads) {
      assertThat(read.buffer().nioBuffer()).as("seed %d", SEED).isEqualTo(read.bytes());
    }
  }

  @Test
  void aReplysEndLetsGoOfItsLastBuffer() {
    stopInsideABuffer(false);
    assertThat(held()).isPositive();

    Reads.onReply(channel);
    assertThat(held()).isZero();

    read(0);
    consume();
    assertThat(held()).isZero();
  }

  @Test
  void soDoesClosingAndALateReadTakesNone() {
    stopInsideABuffer(false);

    channel.close().syncUninterruptibly();
    assertThat(held()).isZero();

    handle.allocate(memory).release();
    assertThat(held()).isZero();
  }

  @Test
  void encryptedReadsShareNothing() {
    stopInsideABuffer(true);

    assertThat(held()).isZero();
  }

  private void stopInsideABuffer(boolean encrypted) {
    open(encrypted);
    read(1 << 20);
    read(100);
    consume();
  }

  private void open(boolean encrypted) {
    Reads.install(channel, encrypted);
    handle = channel.config().<Reads>getRecvByteBufAllocator().newHandle();
  }

  private int read(int available) {
    handle.reset(channel.config());
    ByteBuf buffer = handle.allocate(memory);
    handle.attemptedBytesRead(buffer.writableBytes());
    byte[] bytes = new byte[Math.min(available, buffer.writableBytes())];
    random.nextBytes(bytes);
    reads.add(new Read(buffer.writeBytes(bytes), ByteBuffer.wrap(bytes)));
    handle.lastBytesRead(bytes.length);
    handle.readComplete();
    return bytes.length;
  }

  private void consume() {
    reads.forEach(read -> read.buffer().release());
    reads.clear();
  }

  private long held() {
    return memory.metric().usedDirectMemory() + memory.metric().usedHeapMemory();
  }
}
