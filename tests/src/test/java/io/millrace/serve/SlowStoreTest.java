package io.millrace.serve;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.carrier.netty.NettyCarrier;
import io.millrace.membership.Directory;
import io.millrace.membership.StaticDirectory;
import io.millrace.testing.Loopback;
import io.millrace.testing.Netty;
import io.millrace.testing.PatternBlocks;
import io.millrace.testing.Verifier;
import io.millrace.transport.Transport;
import io.millrace.wire.BlockId;
import io.millrace.wire.Extent;
import io.millrace.wire.SliceRequest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A store whose one disk takes longer for a request than the reader's timeout. */
class SlowStoreTest implements BlockStore {
  private static final String TIMEOUT = "timeout=1s";
  private static final List<BlockId> BLOCKS = PatternBlocks.blocks(200, 1000);

  private final BlockStore pattern = new PatternBlocks();
  private final Directory peers = StaticDirectory.of(List.of());

  @Test
  @Tag(Loopback.UCX)
  void isWaitedForOverUcx() throws Exception {
    try (Transport server = Loopback.peer("server", peers, TIMEOUT).serve(this).start();
        Transport reader = Loopback.peer("reader", peers, TIMEOUT).start()) {
      assertWaits(reader, server);
    }
  }

  @Test
  void isWaitedForOverTheNettyCarrier() throws Exception {
    try (NettyCarrier serving = Netty.carrier(Netty.plain());
        NettyCarrier reading = Netty.carrier(Netty.plain());
        Transport server =
            Loopback.peer("server", peers, TIMEOUT)
                .serve(this)
                .netty(serving, serving.port())
                .startWithoutUcx();
        Transport reader =
            Loopback.peer("reader", peers, TIMEOUT)
                .netty(reading, reading.port())
                .startWithoutUcx()) {
      assertWaits(reader, server);
    }
  }

  @Override
  public Extent describe(BlockId block) throws IOException {
    return pattern.describe(block);
  }

  @Override
  public synchronized void read(SliceRequest slice, ByteBuffer target) throws IOException {
    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(12));
    pattern.read(slice, target);
  }

  private static void assertWaits(Transport reader, Transport server) throws Exception {
    Verifier.fetchAll(reader, "server", BLOCKS);

    assertThat(reader.metrics().requestLatency(100)).isGreaterThan(Duration.ofSeconds(2));
    Loopback.awaitFullPool(server);
  }
}
