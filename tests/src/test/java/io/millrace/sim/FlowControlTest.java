package io.millrace.sim;

import static io.millrace.testing.PatternBlocks.blocks;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.carrier.PeerState;
import io.millrace.fetch.Outcome;
import io.millrace.metrics.Counter;
import io.millrace.testing.PatternBlocks;
import io.millrace.testing.Verifier;
import io.millrace.transport.SimPeer;
import io.millrace.wire.BlockId;
import io.millrace.wire.Cause;
import io.millrace.wire.Limits;
import io.millrace.wire.MessageType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Lanes, turns and the pool, in simulated time. Unless a test says so, pools are the smallest. */
class FlowControlTest {
  private static final List<BlockId> LARGE = blocks(10, 4L * PeerSpec.WINDOW);

  private final Cluster cluster = new Cluster(2);
  private final World world = cluster.world;
  private final SimPeer reader = cluster.start("reader");

  @AfterEach
  void everyPoolIsFullAgain() {
    cluster.assertSettled();
  }

  @Test
  void aSmallFetchTakesOneRequest() {
    cluster.start("server");
    List<MessageType> sent = record();

    assertThat(cluster.finish(reader.read("server", blocks(40, 1000))))
        .isEqualTo(new Outcome.Done());

    assertThat(sent)
        .containsExactly(
            MessageType.HELLO, MessageType.WELCOME, MessageType.METADATA_REQUEST, MessageType.DATA);
  }

  @Test
  void aPrefetchBringsOneWindowAndAFetchAsManyAsMayBeInFlight() {
    cluster.start("server");
    SimPeer roomy = cluster.start("roomy", spec -> spec.windows = 64);
    Reading prefetched = roomy.prefetch("server", LARGE);
    world.run(ofSeconds(1));
    assertThat(roomy.count(Counter.WINDOWS_RECEIVED)).isOne();

    Reading fetched = roomy.open("server", LARGE);
    world.run(ofSeconds(1));
    assertThat(roomy.count(Counter.WINDOWS_RECEIVED)).isEqualTo(1 + 8);

    assertThat(cluster.finish(prefetched.start())).isEqualTo(new Outcome.Done());
    assertThat(cluster.finish(fetched.start())).isEqualTo(new Outcome.Done());
  }

  @Test
  void abandonedFetchesHoldTwiceTheBudgetAndThenLittleEach() {
    cluster.start("server");
    List<Reading> abandoned = new ArrayList<>();
    for (int i = 0; i < 200; i++) {
      abandoned.add(reader.open("server", blocks(1, PeerSpec.WINDOW - 1000)));
      world.run(ofMillis(50));
    }
    // The budget is three windows.
    assertThat(reader.count(Counter.RENDEZVOUS_BYTES_RECEIVED))
        .isBetween(200L * (16 << 10), 200L * (16 << 10) + 6 * PeerSpec.WINDOW);

    long before = reader.count(Counter.WINDOWS_RECEIVED);
    Reading whole = reader.read("server", LARGE);
    assertThat(cluster.finish(whole)).isEqualTo(new Outcome.Done());
    assertThat(reader.count(Counter.WINDOWS_RECEIVED) - before)
        .as("a reader that reads on earns full windows")
        .isBetween(whole.bytes() / PeerSpec.WINDOW, whole.bytes() / PeerSpec.WINDOW + 20);
    abandoned.forEach(Reading::close);
  }

  @Test
  void aWindowCountsWholeThoughItIsNotFullSoThatTheHeapTakesOnlyTheOverdraft() {
    cluster.start("server");
    SimPeer roomy = cluster.start("roomy", spec -> spec.windows = 64);
    List<Reading> all = new ArrayList<>();
    for (int i = 0; i < 60; i++) {
      all.add(roomy.prefetch("server", blocks(1, 33 << 10)));
      world.run(ofMillis(50));
    }

    // Of a budget of 31, a fetch leaves as much free as it takes.
    assertThat(roomy.count(Counter.WINDOWS_RECEIVED)).isEqualTo(30);
    assertThat(roomy.count(Counter.WINDOWS_COPIED)).isZero();
    all.forEach(Reading::close);
  }

  @Test
  void eachFetchLeavesAsMuchFreeAsItTakes() {
    cluster.start("server");
    SimPeer roomy = cluster.start("roomy", spec -> spec.windows = 24);
    List<Reading> unread = new ArrayList<>();
    List<Integer> held = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      unread.add(roomy.open("server", LARGE));
      world.run(ofSeconds(1));
      held.add(roomy.state().fetchingWindowsInUse());
    }

    // Of a budget of 12. Each first window is an eighth full, and is copied.
    assertThat(held).containsExactly(6, 9, 10, 11);
    unread.forEach(Reading::close);
  }

  @Test
  void halfTheOffersAreKeptInHandSoThatTheLinkNeverRunsEmpty() {
    startDistantServer();
    SimPeer roomy = cluster.start("roomy", spec -> spec.windows = 36);

    assertThat(cluster.finish(roomy.read("server", LARGE))).isEqualTo(new Outcome.Done());

    assertThat(cluster.network.mostReceiving).as("the last window is short").isBetween(4L, 5L);
  }

  @Test
  void offersInHandAreDeclinedIfTheirFetchIsCancelled() {
    SimPeer server = startDistantServer();
    SimPeer roomy = cluster.start("roomy", spec -> spec.windows = 36);
    Reading reading = freezeWithOffersInHand(server, roomy, ofSeconds(1));

    reading.cancel();

    world.run(ofSeconds(2));
    assertThat(server.state().servingWindowsInUse()).isZero();
    assertThat(cluster.finish(roomy.read("server", LARGE))).isEqualTo(new Outcome.Done());
    assertThat(roomy.count(Counter.CONNECTIONS_OPENED)).isOne();
  }

  @Test
  void offersInHandEndWithTheirConnection() {
    SimPeer server = startDistantServer();
    SimPeer roomy = cluster.start("roomy", spec -> spec.windows = 36);

    Outcome outcome = cluster.finish(freezeWithOffersInHand(server, roomy, ofSeconds(20)));

    assertThat(Verifier.failure(outcome).message()).contains("server");
    world.run(ofSeconds(1));
    assertThat(roomy.state().fetchingWindowsInUse()).isZero();
  }

  @Test
  void aCancelledFetchReturnsItsWindowsWithoutWaitingForThePeer() {
    SimPeer server = cluster.start("server", spec -> spec.slowestRead = ofSeconds(2));
    Reading reading = reader.read("server", LARGE);
    world.runUntil(() -> reading.bytes() > 0, ofSeconds(5));
    server.process().freeze(ofSeconds(2));
    world.run(ofMillis(50));
    assertThat(reader.state().fetchingWindowsInUse()).isPositive();

    reading.cancel();

    assertThat(Verifier.failure(cluster.finish(reading)).cause()).isEqualTo(Cause.CANCELLED);
    assertThat(reader.state().fetchingWindowsInUse()).isZero();
  }

  @Test
  void frozenReadersStarveNobodyAndLoseTheirWindowsAtTheDeadline() {
    SimPeer server = cluster.start("server", spec -> spec.windows = 24);
    List<Reading> stalled = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      SimPeer frozen = cluster.start("frozen-" + i, spec -> spec.windows = 24);
      stalled.addAll(Stream.generate(() -> frozen.read("server", LARGE)).limit(4).toList());
      world.runUntil(() -> frozen.count(Counter.WINDOWS_RECEIVED) > 5, ofSeconds(1));
      frozen.process().freeze(ofSeconds(20));
    }
    world.run(ofMillis(100));
    assertThat(server.state().servingWindowsInUse()).isGreaterThanOrEqualTo(4);

    assertThat(cluster.finish(reader.read("server", LARGE))).isEqualTo(new Outcome.Done());
    assertThat(world.elapsed()).isLessThan(ofSeconds(2));

    world.run(ofSeconds(13));
    assertThat(server.state().servingWindowsInUse()).isZero();
    cluster.finish(stalled);
  }

  @Test
  void aFetchEndsThoughTheFabricKeepsEveryWindow() {
    cluster.start("server");
    cluster.network.cancelling = ofMinutes(50);
    for (int i = 0; i < 20 && reader.state().fetchingWindowsInUse() < 5; i++) {
      SimPeer frozen = cluster.start("frozen-" + i);
      Reading reading = reader.read("frozen-" + i, LARGE);
      cluster.network.setTap(
          (header, body) -> {
            if (header.is(MessageType.DATA)) {
              frozen.process().freeze(ofSeconds(20));
            }
            return true;
          });
      cluster.finish(reading);
    }
    cluster.network.setTap((header, body) -> true);

    Outcome.Failed failed = Verifier.failure(cluster.finish(reader.read("server", LARGE)));

    assertThat(failed.cause()).isEqualTo(Cause.TIMED_OUT);
    world.run(cluster.network.cancelling);
    assertThat(cluster.finish(reader.read("server", LARGE))).isEqualTo(new Outcome.Done());
  }

  @Test
  void aGreedyReaderAndAModestOneAreServedInTurn() {
    cluster.start("server", spec -> spec.slowestRead = ofMillis(50));
    SimPeer greedy = cluster.start("greedy", spec -> spec.windows = 24);
    SimPeer modest = cluster.start("modest", spec -> spec.windows = 12);
    List<Reading> many = Stream.generate(() -> greedy.read("server", LARGE)).limit(20).toList();

    assertThat(cluster.finish(modest.read("server", LARGE))).isEqualTo(new Outcome.Done());

    assertThat(greedy.count(Counter.WINDOWS_RECEIVED))
        .isLessThan(modest.count(Counter.WINDOWS_RECEIVED) * 3 / 2);
    cluster.finish(many);
  }

  @Test
  void controlMessagesPassBulkDataThatStandsStill() {
    SimPeer server = cluster.start("server");
    cluster.network.setTap((header, body) -> !header.is(MessageType.DATA));
    List<Reading> stuck =
        List.of(reader.read("server", LARGE), cluster.start("second").read("server", LARGE));
    world.run(ofSeconds(1));
    assertThat(server.state().servingWindowsInUse())
        .as("both of the server's windows")
        .isEqualTo(2);

    List<BlockId> many = new ArrayList<>(blocks(3 * Limits.BLOCKS, 10));
    many.add(PatternBlocks.missing());
    Outcome onTheSameConnection = cluster.finish(reader.read("server", many));
    Outcome handshake = cluster.finish(cluster.start("third").read("server", List.of()));

    assertThat(Verifier.failure(onTheSameConnection).cause()).isEqualTo(Cause.BLOCK_MISSING);
    assertThat(handshake).isEqualTo(new Outcome.Done());
    assertThat(stuck).noneMatch(Reading::isOver);
    cluster.finish(stuck);
  }

  @Test
  void oneLostReplyStopsItsLaneAndEndsInTheDeadline() {
    cluster.start("server", spec -> spec.windows = 24);
    AtomicInteger requests = new AtomicInteger();
    cluster.network.setTap(
        (header, body) ->
            !header.is(MessageType.TRANSFER_REQUEST) || requests.incrementAndGet() != 3);
    List<Reading> readings = List.of(reader.read("server", LARGE), reader.read("server", LARGE));
    world.run(ofSeconds(2));

    PeerState.LaneState lane = reader.state().peers().get(0).lanes().get(1);
    assertThat(lane.outstanding()).isOne();
    assertThat(lane.nextSequence() - lane.oldestSequence()).isEqualTo(8);
    cluster.finish(readings);
    assertThat(readings)
        .allMatch(reading -> reading.failure().orElseThrow().cause() == Cause.TIMED_OUT);
  }

  @Test
  void repeatedRepliesAreCountedAndDropped() {
    cluster.start("server");
    cluster.network.setFaults(ofMillis(2), 0, 1);

    assertThat(cluster.finish(reader.read("server", LARGE))).isEqualTo(new Outcome.Done());

    assertThat(reader.count(Counter.REPLIES_REPEATED)).isPositive();
    assertThat(reader.count(Counter.RENDEZVOUS_BYTES_RECEIVED)).isEqualTo(40L * PeerSpec.WINDOW);
  }

  @Test
  void sixtyFourTasksWithManyOpenAndAbandonedReadersDoNotDeadlock() {
    List<String> servers = List.of("a", "b", "c");
    servers.forEach(cluster::start);
    List<Reading> all = new ArrayList<>();
    List<Reading> readToTheEnd = new ArrayList<>();
    for (int task = 0; task < 64; task++) {
      // The task opens all its readers, and reads them last to first, abandoning every third.
      Reading next = null;
      for (int i = 0; i < 12; i++) {
        Reading reading = reader.open(servers.get(i % 3), blocks(2, 2L * PeerSpec.WINDOW));
        if (i % 3 == task % 3) {
          reading.abandonAfter(1);
        } else {
          readToTheEnd.add(reading);
        }
        all.add(next == null ? reading : reading.whenOver(next::start));
        next = reading;
      }
      next.start();
    }

    cluster.finish(all);

    assertThat(readToTheEnd).allMatch(Reading::isDone);
    assertThat(reader.count(Counter.WINDOWS_COPIED)).isPositive();
    all.forEach(Reading::close);
  }

  /** All its offers arrive before the first of their bytes. */
  private SimPeer startDistantServer() {
    cluster.network.carrying = ofMillis(100);
    return cluster.start("server", spec -> spec.windows = 64);
  }

  private Reading freezeWithOffersInHand(SimPeer server, SimPeer roomy, Duration time) {
    Reading reading = roomy.read("server", LARGE);
    world.runUntil(() -> cluster.network.mostReceiving == 4, ofSeconds(1));
    world.run(ofMillis(20));
    server.process().freeze(time);
    assertThat(server.state().servingWindowsInUse()).as("offers made").isGreaterThan(5);
    return reading;
  }

  private List<MessageType> record() {
    List<MessageType> sent = new ArrayList<>();
    cluster.network.setTap(
        (header, body) -> sent.addAll(Stream.of(MessageType.values()).filter(header::is).toList()));
    return sent;
  }
}
