package io.millrace.sim;

import static io.millrace.testing.PatternBlocks.blocks;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.carrier.CarrierKind;
import io.millrace.carrier.PeerState;
import io.millrace.config.Settings;
import io.millrace.fetch.Outcome;
import io.millrace.membership.Heartbeat;
import io.millrace.membership.Listing;
import io.millrace.metrics.Counter;
import io.millrace.serve.ReaderState;
import io.millrace.testing.LogWatcher;
import io.millrace.testing.Verifier;
import io.millrace.transport.SimPeer;
import io.millrace.wire.BlockId;
import io.millrace.wire.Cause;
import io.millrace.wire.Digest;
import io.millrace.wire.Header;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Joining, leaving, health and deadlines, under the default settings and in simulated time. */
class ControlPlaneTest {
  private static final List<BlockId> SMALL = blocks(3, 100);
  private static final List<BlockId> LARGE = blocks(20, 10L * PeerSpec.WINDOW);

  private final Cluster cluster = new Cluster(1);
  private final World world = cluster.world;
  private final SimPeer reader = cluster.start("reader");

  @AfterEach
  void everyPoolIsFullAgain() {
    cluster.assertSettled();
  }

  @Test
  void connectsLazilyAndFromBothSidesAtOnce() {
    SimPeer other = cluster.start("other");
    world.run(ofSeconds(5));
    assertThat(cluster.network.dials()).isZero();

    List<Reading> readings =
        List.of(
            reader.read("other", LARGE), other.read("reader", LARGE), reader.read("other", SMALL));
    cluster.finish(readings);

    assertThat(readings).allMatch(Reading::isDone);
    assertThat(cluster.network.dials()).isEqualTo(2);
  }

  @Test
  void waitsForAPeerThatIsNotReadyYet() {
    Reading early = reader.read("late", SMALL);
    world.run(ofSeconds(10));
    cluster.start("late");

    assertThat(cluster.finish(early)).isEqualTo(new Outcome.Done());
  }

  @Test
  void theWaitForAPeerIsBounded() {
    assertThat(fail(reader.read("never", SMALL)).cause()).isEqualTo(Cause.PEER_NOT_READY);
    assertThat(world.elapsed()).isBetween(ofSeconds(12), ofSeconds(13));
  }

  @Test
  void doesNotWaitForAPeerWithoutUcx() {
    cluster.driver.registry().publishNoCarrier("plain", "no library");

    Outcome.Failed failed = fail(reader.read("plain", SMALL));

    assertThat(failed.cause()).isEqualTo(Cause.PEER_WITHOUT_UCX);
    assertThat(failed.message()).contains("no library");
    assertThat(world.elapsed()).isLessThan(ofSeconds(1));
  }

  @Test
  void refusesAMismatchWithBothValuesBeforeAnyConnection() {
    cluster.start(
        "newer",
        spec ->
            spec.digest =
                new Digest(new TreeMap<>(Map.of("the UCX version", "1.22.0", "UCX_TLS", "all"))));
    cluster.start("future", spec -> spec.protocolVersion = 99);

    assertThat(fail(reader.read("newer", SMALL)).message())
        .contains(
            "Peer newer on host-newer",
            "the UCX version is 1.22.0 there and 1.18.1 here",
            "UCX_TLS is all there and not set here");
    assertThat(fail(reader.read("future", SMALL)).message())
        .contains("the protocol version is 99 there and " + Header.VERSION + " here");
    assertThat(cluster.network.dials()).isZero();
  }

  @Test
  void anEarlierIncarnationsAddressNeverYieldsTheNewOwnersBytes() {
    SimPeer old = cluster.start("old");
    world.run(ofMillis(10));
    cluster.kill(old);
    SimPeer heir = cluster.start("heir", spec -> spec.address = old.address());

    Outcome.Failed failed = fail(reader.read("old", SMALL));

    assertThat(failed.cause()).isEqualTo(Cause.CONNECTION_LOST);
    assertThat(failed.message()).contains("earlier incarnation");
    assertThat(heir.count(Counter.RENDEZVOUS_BYTES_SENT)).isZero();
  }

  @Test
  void aFetchDoesNotGoOnWithAnotherIncarnation() {
    SimPeer first = cluster.start("server");
    Reading halfway = reader.open("server", LARGE);
    world.run(ofSeconds(1));
    cluster.kill(first);
    cluster.start("server");
    world.run(ofSeconds(5));

    assertThat(fail(halfway.start()).message()).contains("restarted during the fetch");
    assertThat(cluster.finish(reader.read("server", LARGE))).isEqualTo(new Outcome.Done());
  }

  @Test
  void aThousandStalledFetchesCauseOneProbeAndOneDump() {
    SimPeer server = connected("server");
    server.process().freeze(ofSeconds(5));
    List<Reading> readings =
        Stream.generate(() -> reader.read("server", SMALL)).limit(1000).toList();

    cluster.finish(readings);

    assertThat(readings).allMatch(Reading::isDone);
    assertThat(cluster.driver.lookups()).isOne();
    assertThat(LogWatcher.take("WARN"))
        .singleElement()
        .asString()
        .contains(
            "stalled for 3",
            "to server, over UCX: OPEN",
            "TRANSFER sequence 1 to 9, 8 outstanding",
            "METADATA sequence 0 to 0",
            "oldest 3");
  }

  @Test
  void aFrozenPeerIsJudgedDeadBeforeTheDeadline() {
    SimPeer server = connected("server");
    server.process().freeze(ofSeconds(20));

    assertThat(fail(reader.read("server", SMALL)).cause()).isEqualTo(Cause.PEER_DEAD);
    assertThat(world.elapsed()).isBetween(ofSeconds(9), ofSeconds(11));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 300, 600, 900})
  void aReaderWithAFallbackGivesUpOnAFrozenPeerWithinFiveSeconds(int millisAfterABeat) {
    SimPeer impatient = cluster.start("impatient", spec -> spec.hasFallback = true);
    SimPeer server = cluster.start("server", spec -> spec.slowestRead = ofSeconds(20));
    Reading reading = impatient.read("server", LARGE);
    world.run(Heartbeat.interval(Settings.defaults()).plusMillis(millisAfterABeat));
    Duration frozenAt = world.elapsed();
    server.process().freeze(ofSeconds(20));

    assertThat(fail(reading).cause()).isEqualTo(Cause.PEER_DEAD);
    assertThat(world.elapsed().minus(frozenAt)).isBetween(ofSeconds(2), ofSeconds(5));
  }

  @Test
  void aReaderWithAFallbackStillWaitsForASlowPeerWhoseHeartBeats() {
    SimPeer impatient = cluster.start("impatient", spec -> spec.hasFallback = true);
    cluster.start("slow", spec -> spec.slowestRead = ofSeconds(8));

    assertThat(cluster.finish(impatient.read("slow", blocks(20, PeerSpec.WINDOW))))
        .isEqualTo(new Outcome.Done());
  }

  @ParameterizedTest
  @EnumSource(CarrierKind.class)
  void anIdleConnectionClosesOnBothSidesAndIsNoFailure(CarrierKind carrier) {
    SimPeer near = cluster.start("near", spec -> spec.carriers = EnumSet.of(carrier));
    SimPeer far = cluster.start("far", spec -> spec.carriers = EnumSet.of(carrier));
    Reading halfway = near.open("far", LARGE);
    world.run(ofSeconds(115));
    assertThat(far.state().readers()).hasSize(1);

    world.run(ofSeconds(10));

    assertThat(far.state().readers()).isEmpty();
    assertThat(near.state().peers()).isEmpty();
    assertThat(cluster.finish(halfway.start())).isEqualTo(new Outcome.Done());
    assertThat(failedConnections(near)).isZero();
  }

  @ParameterizedTest
  @EnumSource(CarrierKind.class)
  void aPeerThatLeavesInGoodOrderIsNoFailure(CarrierKind carrier) {
    SimPeer near = cluster.start("near", spec -> spec.carriers = EnumSet.of(carrier));
    SimPeer far = cluster.start("far", spec -> spec.carriers = EnumSet.of(carrier));
    cluster.finish(near.read("far", SMALL));

    assertThat(world.runUntil(far.leave()::isDone, Cluster.PATIENCE)).isTrue();
    world.run(ofSeconds(2));

    assertThat(fail(near.read("far", SMALL)).cause()).isEqualTo(Cause.PEER_DEPARTED);
    assertThat(failedConnections(near)).isZero();
  }

  @Test
  void aDirectoryWhoseEveryAnswerIsLateIsStillHeard() {
    cluster.start("server");
    world.run(ofMillis(10));
    cluster.driver.setSlowness(ofSeconds(8));

    assertThat(cluster.finish(reader.read("server", SMALL))).isEqualTo(new Outcome.Done());
  }

  @Test
  void droppedPacketsEndInTheDeadlineAndAnInconclusiveProbeEndsNothing() {
    connected("server");
    cluster.network.setTap((header, body) -> false);
    cluster.driver.setLoss(1);

    Outcome.Failed failed = fail(reader.read("server", SMALL));

    assertThat(failed)
        .isEqualTo(
            new Outcome.Failed(
                Cause.TIMED_OUT,
                -1,
                "Peer server on host-server, over UCX: it did not answer for 12 s"));
    assertThat(cluster.driver.lookups()).isPositive();
    assertThat(world.elapsed()).isBetween(ofSeconds(12), ofSeconds(13));
  }

  @Test
  void theDeadlineCountsSilenceNotTotalTime() {
    cluster.start("slow", spec -> spec.slowestRead = ofSeconds(2));

    assertThat(cluster.finish(reader.read("slow", LARGE))).isEqualTo(new Outcome.Done());
    assertThat(world.elapsed()).isGreaterThan(ofSeconds(60));
  }

  /** Eight readers share one disk, so each waits for several times the timeout. */
  @ParameterizedTest
  @EnumSource(CarrierKind.class)
  void aBusyServerIsWaitedFor(CarrierKind carrier) {
    cluster.rpc.sendsFiles = false;
    cluster.start("busy", spec -> onBothCarriers(spec).slowestRead = ofSeconds(25));
    List<SimPeer> readers = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      readers.add(
          cluster.start(
              "reader-" + i,
              spec -> onBothCarriers(spec).carriers.removeIf(each -> each.compareTo(carrier) < 0)));
    }
    List<Reading> readings = readers.stream().map(each -> each.read("busy", SMALL)).toList();

    cluster.finish(readings);

    assertThat(readings).allMatch(Reading::isDone);
    assertThat(world.elapsed()).isGreaterThan(ofSeconds(24));
    assertThat(readers)
        .allMatch(each -> each.count(Counter.CARRIER_CHANGES) + failedConnections(each) == 0);
  }

  @ParameterizedTest
  @EnumSource(CarrierKind.class)
  void butNoLongerThanSparkWould(CarrierKind carrier) {
    SimPeer near = cluster.start("near", spec -> spec.carriers = EnumSet.of(carrier));
    cluster.start("stuck", spec -> onBothCarriers(spec).slowestRead = ofSeconds(2000));

    assertThat(fail(near.read("stuck", SMALL)).message()).endsWith("it did not answer for 120 s");
    assertThat(world.elapsed()).isBetween(ofSeconds(120), ofSeconds(121));
    world.run(ofSeconds(2000));
  }

  @Test
  void andNotOnceTheDriverHasRemovedIt() {
    SimPeer near = cluster.start("near", spec -> spec.carriers = EnumSet.of(CarrierKind.NETTY));
    SimPeer gone = cluster.start("gone", ControlPlaneTest::onBothCarriers);
    cluster.finish(near.read("gone", SMALL));
    gone.process().freeze(ofSeconds(30));
    cluster.driver.registry().remove("gone");

    assertThat(fail(near.read("gone", SMALL)).message()).endsWith("it did not answer for 12 s");
  }

  @Test
  void aLongPauseOfTheDriverFailsNoFetch() {
    cluster.start("slow", spec -> spec.slowestRead = ofSeconds(5));
    Reading reading = reader.read("slow", blocks(60, PeerSpec.WINDOW));
    world.run(ofSeconds(1));
    cluster.driver.process().freeze(ofSeconds(40));

    assertThat(cluster.finish(reading)).isEqualTo(new Outcome.Done());
    assertThat(cluster.driver.lookups()).isPositive();
  }

  @Test
  void aReaderDoesNotTakeItsOwnPauseForThePeersSilence() {
    SimPeer server = connected("server");
    server.process().freeze(ofSeconds(61));
    Reading reading = reader.read("server", SMALL);
    world.run(ofSeconds(1));
    reader.process().freeze(ofSeconds(59));

    assertThat(cluster.finish(reading)).isEqualTo(new Outcome.Done());
  }

  @Test
  void backsOffFromAnUnreachablePeerWithoutHoldingUpFetchesAndComesBack() {
    connected("server");
    cluster.network.setTap((header, body) -> false);
    fail(reader.read("server", SMALL));
    while (world.elapsed().toMinutes() < 30) {
      Duration before = world.elapsed();
      fail(reader.read("server", SMALL));
      assertThat(world.elapsed().minus(before)).isLessThan(ofSeconds(2));
      world.run(ofSeconds(1));
    }
    assertThat(cluster.network.dials()).isBetween(10, 25);

    cluster.network.setTap((header, body) -> true);
    world.run(ofSeconds(135));
    fail(reader.read("server", SMALL));
    world.run(ofSeconds(1));

    assertThat(cluster.finish(reader.read("server", SMALL))).isEqualTo(new Outcome.Done());
  }

  @Test
  void behindAFirewallOnlyTheFirstFewPeersCostAWholeTimeout() {
    List<String> names = IntStream.range(0, 10).mapToObj(i -> "peer-" + i).toList();
    names.forEach(cluster::start);
    cluster.network.setTap((header, body) -> false);
    cluster.finish(names.stream().limit(3).map(name -> reader.read(name, SMALL)).toList());

    for (int pass = 0; pass < 3; pass++) {
      for (String name : names) {
        Duration before = world.elapsed();
        assertThat(fail(reader.read(name, SMALL)).cause()).isEqualTo(Cause.TIMED_OUT);
        assertThat(world.elapsed().minus(before)).isLessThan(ofSeconds(2));
      }
      world.run(Cluster.PATIENCE);
    }
  }

  @Test
  void peersThatNeverAnswerTheDialHoldUpNobodyElse() {
    connected("healthy");
    List<SimPeer> frozen =
        IntStream.range(0, 5).mapToObj(i -> cluster.start("frozen-" + i)).toList();
    world.run(ofMillis(10));
    frozen.forEach(peer -> peer.process().freeze(ofSeconds(20)));
    List<Reading> stuck =
        frozen.stream().map(peer -> reader.read(peer.descriptor().name(), SMALL)).toList();
    world.run(ofSeconds(2));

    assertThat(cluster.finish(reader.read("healthy", LARGE))).isEqualTo(new Outcome.Done());

    assertThat(stuck).noneMatch(Reading::isOver);
    cluster.finish(stuck);
  }

  @Test
  void departedPeersCostTheDriverNoQuestionOfTheirOwn() {
    cluster.driver.registry().remove("gone");
    for (int i = 0; i < 20; i++) {
      assertThat(fail(reader.read("gone", SMALL)).cause()).isEqualTo(Cause.PEER_DEPARTED);
      world.run(ofSeconds(10));
    }

    assertThat(cluster.driver.lookups()).isZero();
  }

  @Test
  void aDrainingPeerFinishesWhatItAcceptedAndRefusesTheRest() {
    SimPeer server = cluster.start("server", spec -> spec.slowestRead = ofSeconds(4));
    Reading accepted = reader.read("server", SMALL);
    world.run(ofMillis(100));
    assertThat(server.state().readers())
        .singleElement()
        .extracting(ReaderState::outstanding)
        .isEqualTo(1);

    CompletableFuture<Void> left = server.leave();
    world.run(ofMillis(10));
    Outcome.Failed refused = fail(reader.read("server", SMALL));

    assertThat(refused.cause()).isEqualTo(Cause.PEER_DEPARTED);
    assertThat(left).isNotDone();
    assertThat(cluster.driver.registry().lookup("server").join()).isEqualTo(new Listing.Departed());
    assertThat(cluster.finish(accepted)).isEqualTo(new Outcome.Done());
    assertThat(world.runUntil(left::isDone, ofSeconds(1))).isTrue();
  }

  @Test
  void peersThatComeAndGoDisturbNoConnectionAndLeaveNothingBehind() {
    connected("stayer");
    Reading steady = reader.read("stayer", LARGE).slowly(ofMillis(100));
    for (int i = 0; i < 20; i++) {
      SimPeer visitor = connected("visitor-" + i);
      assertThat(cluster.finish(visitor.read("reader", SMALL))).isEqualTo(new Outcome.Done());
      assertThat(world.runUntil(visitor.leave()::isDone, ofSeconds(1))).isTrue();
    }

    assertThat(cluster.finish(steady)).isEqualTo(new Outcome.Done());
    assertThat(reader.count(Counter.CONNECTIONS_OPENED)).isEqualTo(21);
    for (int minute = 0; minute < 10; minute++) {
      cluster.finish(reader.read("stayer", SMALL));
      world.run(ofSeconds(60));
    }
    assertThat(reader.state().peers()).extracting(PeerState::peer).containsExactly("stayer");
    assertThat(reader.state().readers()).isEmpty();
    assertThat(cluster.network.openLinks()).isEqualTo(2);
  }

  private static PeerSpec onBothCarriers(PeerSpec spec) {
    spec.carriers = EnumSet.allOf(CarrierKind.class);
    spec.hasFallback = true;
    return spec;
  }

  private SimPeer connected(String name) {
    SimPeer server = cluster.start(name);
    assertThat(cluster.finish(reader.read(name, SMALL))).isEqualTo(new Outcome.Done());
    return server;
  }

  private Outcome.Failed fail(Reading reading) {
    return Verifier.failure(cluster.finish(reading));
  }

  private static long failedConnections(SimPeer peer) {
    return peer.count(Counter.CONNECTIONS_FAILED)
        + peer.count(Counter.NETTY_CARRIER_CONNECTIONS_FAILED);
  }
}
