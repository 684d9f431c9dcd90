package io.millrace.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.carrier.CarrierKind;
import io.millrace.fetch.Outcome;
import io.millrace.metrics.Counter;
import io.millrace.serve.BlockStore;
import io.millrace.testing.PatternBlocks;
import io.millrace.testing.Verifier;
import io.millrace.transport.SimPeer;
import io.millrace.wire.BlockId;
import io.millrace.wire.Cause;
import java.io.IOException;
import java.time.Duration;
import java.util.EnumSet;
import java.util.IntSummaryStatistics;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.mockito.Mockito;

/** Which carrier a pair of peers uses, and how one takes over from the other. */
class CarriersTest {
  private static final List<BlockId> SMALL = PatternBlocks.blocks(300, 1000);
  private static final List<BlockId> LARGE = PatternBlocks.blocks(1, 200 * PeerSpec.WINDOW);

  private final Cluster cluster = new Cluster(1);
  private final SimPeer reader =
      cluster.start(
          "reader",
          spec -> {
            spec.carriers = EnumSet.allOf(CarrierKind.class);
            spec.windows = 12;
          });

  @Test
  void twoPeersWithUcxUseItForBlocksOfEverySize() {
    start("server", CarrierKind.values());

    assertThat(read(SMALL)).isEqualTo(new Bytes(300_000, 0));
    assertThat(read(LARGE)).isEqualTo(new Bytes(200 * PeerSpec.WINDOW, 0));
    assertThat(reader.count(Counter.NETTY_CARRIER_CONNECTIONS_OPENED)).isZero();
  }

  @Test
  void aPeerWithoutUcxIsReadOverTheNettyCarrierAndThatIsNoFailure() {
    start("server", CarrierKind.NETTY);

    assertThat(read(SMALL)).isEqualTo(new Bytes(0, 300_000));
    assertThat(reader.count(Counter.CARRIER_CHANGES) + reader.count(Counter.CONNECTIONS_FAILED))
        .isZero();
  }

  @Test
  void twoPeersWithNoCarrierInCommonFailAtOnce() {
    start("server", CarrierKind.UCX);

    Outcome end = cluster.finish(start("other", CarrierKind.NETTY).read("server", SMALL));

    assertThat(Verifier.failure(end).cause()).isEqualTo(Cause.PEER_WITHOUT_UCX);
    assertThat(cluster.world.elapsed()).isLessThan(Duration.ofSeconds(1));
  }

  @Test
  void aFirewallBeforeTheNettyCarrierCostsNoTime() {
    cluster.rpc.block(start("server", CarrierKind.values()).descriptor().nettyPort());

    assertThat(read(LARGE).netty()).isZero();
    assertThat(cluster.world.elapsed()).isLessThan(Duration.ofSeconds(1));
  }

  @Test
  void theNettyCarrierGoesOnInsideABlockWhenUcxBreaks() {
    start("server", CarrierKind.values());
    assertChangesInsideABlock(cluster.network::breakAnyLink);
  }

  @Test
  void andWhenUcxFallsSilent() {
    start("server", CarrierKind.values());
    assertChangesInsideABlock(() -> cluster.network.setTap((header, body) -> false));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 3})
  void noMoreWaitsInNettysBuffersThanTheReaderAllows(int windows) {
    start("server", CarrierKind.NETTY);

    SimPeer roomy = startRoomy("roomy", CarrierKind.NETTY);
    Reading unread = roomy.open("server", LARGE, (long) windows * PeerSpec.WINDOW);
    cluster.world.run(Duration.ofSeconds(1));

    long most = (long) Math.max(1, windows) * PeerSpec.WINDOW;
    assertThat(roomy.count(Counter.NETTY_CARRIER_BYTES_RECEIVED))
        .isBetween(most - PeerSpec.WINDOW + 1, most);
    assertThat(cluster.finish(unread.start())).isEqualTo(new Outcome.Done());
  }

  @Test
  void slicesThatLeaveFromFilesAreAskedForSeveralWindowsAtATime() {
    SimPeer roomy = startRoomy("roomy", CarrierKind.NETTY);
    start("server", CarrierKind.NETTY);

    assertThat(cluster.finish(roomy.read("server", LARGE))).isEqualTo(new Outcome.Done());

    assertThat(roomy.count(Counter.WINDOWS_RECEIVED)).isBetween(70L, 80L);
    cluster.assertSettled();
  }

  @ParameterizedTest
  @EnumSource
  void oneReaderHoldsNoMoreOfAServersWindowsThanItsLaneIsWide(CarrierKind carrier) {
    cluster.rpc.sendsFiles = false;
    SimPeer server = startRoomy("server", carrier);
    Reading reading = startRoomy("roomy", carrier).read("server", LARGE);
    IntSummaryStatistics held = new IntSummaryStatistics();

    cluster.world.runUntil(
        () -> {
          server.state().readers().forEach(each -> held.accept(each.windows()));
          return reading.bytes() == 200L * PeerSpec.WINDOW;
        },
        Cluster.PATIENCE);

    assertThat(held.getMax()).isBetween(7, 8);
    assertThat(cluster.finish(reading)).isEqualTo(new Outcome.Done());
  }

  @Test
  void anUnreadableBlockIsNotAskedForTwice() throws IOException {
    BlockStore broken = Mockito.spy(new PatternBlocks());
    Mockito.doThrow(new IOException("a bad disk")).when(broken).read(Mockito.any(), Mockito.any());
    cluster.start(
        "server",
        spec -> {
          spec.carriers = EnumSet.allOf(CarrierKind.class);
          spec.store = broken;
        });

    Outcome end = cluster.finish(reader.read("server", SMALL));

    assertThat(Verifier.failure(end).cause()).isEqualTo(Cause.BLOCK_UNREADABLE);
    assertThat(reader.count(Counter.CARRIER_CHANGES)).isZero();
  }

  private void assertChangesInsideABlock(Runnable fault) {
    Bytes before = received();
    Reading reading = reader.read("server", LARGE);
    cluster.world.runUntil(() -> reading.bytes() > 10 * PeerSpec.WINDOW, Cluster.PATIENCE);
    fault.run();

    assertThat(cluster.finish(reading)).isEqualTo(new Outcome.Done());
    Bytes carried = received().since(before);
    assertThat(List.of(carried.ucx(), carried.netty()))
        .allMatch(bytes -> bytes > 10 * PeerSpec.WINDOW);
    assertThat(reader.count(Counter.CARRIER_CHANGES)).isOne();
    cluster.assertSettled();
  }

  private record Bytes(long ucx, long netty) {
    Bytes since(Bytes earlier) {
      return new Bytes(ucx - earlier.ucx, netty - earlier.netty);
    }
  }

  private Bytes received() {
    return new Bytes(
        reader.count(Counter.RENDEZVOUS_BYTES_RECEIVED),
        reader.count(Counter.NETTY_CARRIER_BYTES_RECEIVED));
  }

  private Bytes read(List<BlockId> blocks) {
    Bytes before = received();
    assertThat(cluster.finish(reader.read("server", blocks))).isEqualTo(new Outcome.Done());
    return received().since(before);
  }

  private SimPeer startRoomy(String name, CarrierKind carrier) {
    return cluster.start(
        name,
        spec -> {
          spec.carriers = EnumSet.of(carrier);
          spec.windows = 64;
        });
  }

  private SimPeer start(String name, CarrierKind... carriers) {
    return cluster.start(name, spec -> spec.carriers = EnumSet.copyOf(List.of(carriers)));
  }
}
