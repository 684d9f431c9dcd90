package io.millrace.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.carrier.PeerState;
import io.millrace.config.Settings;
import io.millrace.fetch.Outcome;
import io.millrace.memory.Arena;
import io.millrace.memory.Window;
import io.millrace.transport.SimPeer;
import io.millrace.transport.State;
import io.millrace.wire.Limits;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** A simulated driver, network and peers. */
public final class Cluster {
  /** Longer than any deadline and back-off under the default settings. */
  public static final Duration PATIENCE = Duration.ofMinutes(10);

  private static final int CONTROL_BYTES = 8 * (Limits.CONTROL_BYTES + Window.HEADROOM);
  private static final int MAX_WINDOWS = 64;

  /** Runs follow one another, and reuse these: allocating them would be most of a run's time. */
  private static final List<ByteBuffer> MEMORY = new ArrayList<>();

  public final World world;
  public final Network network;
  public final SimRpc rpc;
  public final Driver driver;

  private final List<SimPeer> peers = new ArrayList<>();

  public Cluster(long seed) {
    world = new World(seed);
    network = new Network(world);
    rpc = new SimRpc(network);
    driver = new Driver(world, Settings.defaults());
  }

  public SimProcess newProcess() {
    return new SimProcess(world);
  }

  public SimPeer start(String name) {
    return start(name, spec -> {});
  }

  public SimPeer start(String name, Consumer<PeerSpec> changes) {
    PeerSpec spec = new PeerSpec();
    changes.accept(spec);
    if (MEMORY.size() == peers.size()) {
      MEMORY.add(ByteBuffer.allocate(bytesFor(MAX_WINDOWS)));
    }
    ByteBuffer memory = MEMORY.get(peers.size()).slice(0, bytesFor(spec.windows));
    SimPeer peer =
        new SimPeer(this, name, spec, new Arena(memory, PeerSpec.WINDOW, Limits.CONTROL_BYTES));
    peers.add(peer);
    return peer;
  }

  public void kill(SimPeer peer) {
    network.kill(peer.process());
    rpc.onDeathOf(peer.process());
  }

  /** Runs until the readings have ended, and fails if one hangs. */
  public void finish(List<Reading> readings) {
    int[] ended = {0};
    world.runUntil(
        () -> {
          while (ended[0] < readings.size() && readings.get(ended[0]).isOver()) {
            ended[0]++;
          }
          return ended[0] == readings.size();
        },
        PATIENCE);
    assertThat(readings).as("every fetch has ended").allMatch(Reading::isOver);
  }

  public Outcome finish(Reading reading) {
    finish(List.of(reading));
    return reading.end();
  }

  /** Lets deadlines pass, and checks that no living peer holds a window or awaits a reply. */
  public void assertSettled() {
    world.run(Duration.ofSeconds(26));
    for (SimPeer peer : peers) {
      if (!peer.process().isDead()) {
        State state = peer.state();
        assertThat(state.windowsInUse()).as("%s", state).isZero();
        assertThat(rpc.buffersHeldBy(peer.process())).as("buffers of the network").isZero();
        assertThat(state.readers()).allMatch(reader -> reader.outstanding() == 0);
        assertThat(state.peers())
            .flatMap(PeerState::lanes)
            .allMatch(lane -> lane.outstanding() == 0);
      }
    }
  }

  private static int bytesFor(int windows) {
    return CONTROL_BYTES + windows * (PeerSpec.WINDOW + Window.HEADROOM);
  }
}
