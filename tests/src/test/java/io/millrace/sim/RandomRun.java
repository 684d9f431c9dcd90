package io.millrace.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.carrier.CarrierKind;
import io.millrace.carrier.ucx.Secret;
import io.millrace.config.Settings;
import io.millrace.fetch.Outcome;
import io.millrace.metrics.Counter;
import io.millrace.testing.LogWatcher;
import io.millrace.testing.PatternBlocks;
import io.millrace.transport.SimPeer;
import io.millrace.wire.BlockId;
import io.millrace.wire.Bytes;
import io.millrace.wire.Cause;
import io.millrace.wire.Limits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One seeded run: peers fetch from each other while faults strike, and then all must be well. */
final class RandomRun {
  private static final Duration BUSY = Duration.ofMillis(300);

  private final Cluster cluster;
  private final World world;
  private final Random random;
  private final List<SimPeer> peers = new ArrayList<>();
  private final List<Reading> readings = new ArrayList<>();
  private final Set<Reading> cancelled = new HashSet<>();
  private final Settings settings;
  private final @Nullable Secret secret;

  /** What each peer may have. Any two of these have a carrier in common. */
  private final List<Set<CarrierKind>> carriers;

  /** A harmless run has only delay, duplication and cancellation, and so no fetch may fail. */
  private final boolean harmless;

  RandomRun(long seed) {
    cluster = new Cluster(seed);
    world = cluster.world;
    random = world.random();
    harmless = world.chance(0.3);
    secret = world.chance(0.2) ? new Secret(new byte[] {1, 2, 3}) : null;
    Set<CarrierKind> both = EnumSet.allOf(CarrierKind.class);
    Set<CarrierKind> netty = EnumSet.of(CarrierKind.NETTY);
    Set<CarrierKind> ucx = EnumSet.of(CarrierKind.UCX);
    carriers =
        any(
            List.of(
                List.of(ucx), List.of(ucx), List.of(netty), List.of(both), List.of(both, netty)));
    cluster.rpc.sendsFiles = world.chance(0.7);
    settings =
        Settings.of(
            Map.of(
                Settings.FORCE_RENDEZVOUS.key(), String.valueOf(world.chance(0.3)),
                Settings.WINDOWS_IN_FLIGHT.key(), String.valueOf(1 + random.nextInt(8))));
  }

  /** Returns the readings, for a count of what the run met. */
  List<Reading> run() {
    for (int i = 2 + random.nextInt(2); i > 0; i--) {
      peers.add(start("peer-" + peers.size(), null));
    }
    cluster.network.setFaults(
        Duration.ofMillis(1 + random.nextInt(8)),
        harmless || world.chance(0.5) ? 0 : random.nextDouble(0.03),
        world.chance(0.5) ? 0 : random.nextDouble(0.2));
    cluster.driver.setLoss(harmless ? 0 : random.nextDouble(0.3));
    for (int step = 4 + random.nextInt(16); step > 0; step--) {
      world.run(world.upTo(world.chance(0.05) ? Duration.ofSeconds(15) : Duration.ofMillis(20)));
      if (!harmless && world.chance(0.25)) {
        strike();
      } else {
        read();
      }
    }
    readings.forEach(Reading::start);
    cluster.finish(readings);
    readings.forEach(this::checkOutcome);
    recover();
    readings.forEach(Reading::close);
    cluster.assertSettled();
    assertThat(LogWatcher.take("ERROR")).isEmpty();
    return readings;
  }

  /** The sum for the peers that live at the end. */
  long count(Counter counter) {
    return peers.stream().mapToLong(peer -> peer.count(counter)).sum();
  }

  private SimPeer start(String name, @Nullable Bytes address) {
    return cluster.start(
        name,
        spec -> {
          spec.settings = settings;
          spec.secret = secret;
          spec.carriers = any(carriers);
          spec.address = address;
          // Small pools starve, and only large ones have offers kept in hand.
          spec.windows = world.chance(0.6) ? 7 + random.nextInt(12) : 64;
        });
  }

  private void read() {
    SimPeer reader = any(peers);
    if (!reader.hasStarted()) {
      return;
    }
    String server = any(peers).descriptor().name();
    Reading reading =
        world.chance(0.6)
            ? reader.open(server, someBlocks())
            : reader.prefetch(server, someBlocks());
    readings.add(reading.slowly(world.upTo(Duration.ofMillis(10))));
    if (world.chance(0.15)) {
      reading.abandonAfter(1 + random.nextInt(3));
    }
    if (world.chance(0.8)) {
      reading.start();
    }
    if (world.chance(0.25)) {
      cancelled.add(reading);
      world.after(
          world.upTo(BUSY.dividedBy(4)), world.chance(0.5) ? reading::cancel : reading::close);
    }
  }

  private List<BlockId> someBlocks() {
    boolean many = world.chance(0.03);
    List<BlockId> blocks = new ArrayList<>();
    for (int i = many ? Limits.BLOCKS + random.nextInt(2 * Limits.BLOCKS) : random.nextInt(8);
        i > 0;
        i--) {
      int longest = many ? 60 : any(List.of(1, 2000, PeerSpec.WINDOW, 3 * PeerSpec.WINDOW));
      blocks.add(
          PatternBlocks.block(
              world.chance(0.1) && !many ? PeerSpec.WINDOW : random.nextInt(longest), i));
    }
    if (world.chance(0.05)) {
      blocks.add(random.nextInt(blocks.size() + 1), PatternBlocks.missing());
    }
    return blocks;
  }

  private void strike() {
    int victim = random.nextInt(peers.size());
    SimPeer peer = peers.get(victim);
    switch (random.nextInt(6)) {
      case 0 -> cluster.network.breakAnyLink();
      case 1 -> peer.process().freeze(world.upTo(Duration.ofSeconds(20)));
      case 2 -> cluster.driver.process().freeze(world.upTo(Duration.ofSeconds(20)));
      case 3 -> restart(victim);
      case 4 -> cluster.rpc.breakAny();
      default -> {
        CompletableFuture<Void> left = peer.leave();
        assertThat(world.runUntil(left::isDone, Cluster.PATIENCE)).as("draining ends").isTrue();
        restart(victim);
      }
    }
  }

  /** Half the time, the new process gets the old one's port. */
  private void restart(int victim) {
    SimPeer old = peers.get(victim);
    cluster.kill(peers.get(victim));
    peers.set(victim, start(old.descriptor().name(), world.chance(0.5) ? old.address() : null));
  }

  private void checkOutcome(Reading reading) {
    reading
        .failure()
        .ifPresent(
            failed -> {
              assertThat(failed.cause())
                  .as("%s", failed)
                  .isNotIn(Cause.INTERNAL_ERROR, Cause.PROTOCOL_ERROR, Cause.BLOCK_UNREADABLE);
              if (failed.cause() == Cause.BLOCK_MISSING) {
                assertThat(reading.blocks().get(failed.block())).isEqualTo(PatternBlocks.missing());
              } else if (harmless) {
                assertThat(failed.cause() == Cause.CANCELLED && cancelled.contains(reading))
                    .as("%s", failed)
                    .isTrue();
              }
            });
  }

  /** Once the faults stop, a fetch works again, though abandoned ones still hold their windows. */
  private void recover() {
    cluster.network.setFaults(Duration.ofMillis(1), 0, 0);
    cluster.driver.setLoss(0);
    SimPeer reader = any(peers);
    String server = any(peers).descriptor().name();
    for (int attempt = 0; ; attempt++) {
      Reading reading = reader.read(server, PatternBlocks.blocks(2, PeerSpec.WINDOW));
      Outcome end = cluster.finish(reading);
      if (reading.isDone()) {
        // Any freeze is over by the time that the pools are counted.
        world.run(harmless ? Duration.ZERO : Duration.ofSeconds(20));
        return;
      }
      assertThat(attempt).as("no recovery: %s", end).isLessThan(harmless ? 0 : 30);
      world.run(Duration.ofSeconds(5));
    }
  }

  private <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
