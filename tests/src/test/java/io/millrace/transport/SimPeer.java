package io.millrace.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.carrier.Carrier;
import io.millrace.carrier.CarrierKind;
import io.millrace.carrier.Patience;
import io.millrace.carrier.ucx.Identity;
import io.millrace.carrier.ucx.UcxCarrier;
import io.millrace.fetch.Fetch;
import io.millrace.membership.Descriptor;
import io.millrace.membership.Directory;
import io.millrace.memory.Arena;
import io.millrace.metrics.Counter;
import io.millrace.metrics.Metrics;
import io.millrace.sim.Cluster;
import io.millrace.sim.PeerSpec;
import io.millrace.sim.Reading;
import io.millrace.sim.SimProcess;
import io.millrace.sim.SimRpc;
import io.millrace.wire.BlockId;
import io.millrace.wire.Bytes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A real {@link Node} on a simulated platform. */
public final class SimPeer {
  private final Cluster cluster;
  private final SimProcess process;
  private final Bytes address;
  private final Descriptor descriptor;
  private final Metrics metrics = new Metrics();
  private final Node node;

  public SimPeer(Cluster cluster, String name, PeerSpec spec, Arena arena) {
    this.cluster = cluster;
    process = cluster.newProcess();
    long incarnation = cluster.world.random().nextLong();
    address =
        spec.address != null ? spec.address : new Bytes(Long.toString(incarnation).getBytes(UTF_8));
    boolean hasUcx = spec.carriers.contains(CarrierKind.UCX);
    boolean hasNetty = spec.carriers.contains(CarrierKind.NETTY);
    descriptor =
        new Descriptor(
            name,
            "host-" + name,
            incarnation,
            spec.protocolVersion,
            hasUcx ? Base64.getEncoder().encodeToString(address.toArray()) : "",
            spec.digest,
            hasNetty ? SimRpc.portAt(address) : 0);
    Directory directory = spec.directory != null ? spec.directory : cluster.driver;
    Identity self =
        new Identity(spec.application, directory.publish(descriptor).join(), spec.secret);
    List<Carrier> carriers = new ArrayList<>();
    if (hasUcx) {
      carriers.add(
          new UcxCarrier(
              self,
              arena,
              cluster.network.listen(process, address),
              cluster.network.dialer(process),
              lost -> {}));
    }
    if (hasNetty) {
      carriers.add(cluster.rpc.join(process, descriptor.nettyPort()));
    }
    Platform platform =
        new Platform(
            arena,
            process,
            process,
            process.threads(() -> Duration.ofMillis(1)),
            process.threads(() -> spec.slowestRead),
            () -> {});
    Patience patience = new Patience(Patience.of(spec.settings).forBusyPeer(), !spec.hasFallback);
    node =
        new Node(
            platform,
            descriptor,
            directory,
            carriers,
            spec.settings,
            spec.store,
            metrics,
            patience);
  }

  /** A peer that is started at the same address takes this one's ports. */
  public Bytes address() {
    return address;
  }

  public SimProcess process() {
    return process;
  }

  public Descriptor descriptor() {
    return descriptor;
  }

  public long count(Counter counter) {
    return metrics.get(counter);
  }

  /** Fetches, and reads to the end. */
  public Reading read(String peer, List<BlockId> blocks) {
    return open(peer, blocks).start();
  }

  /** Fetches, and reads nothing until the reading is started. */
  public Reading open(String peer, List<BlockId> blocks) {
    return open(peer, blocks, Long.MAX_VALUE);
  }

  public Reading open(String peer, List<BlockId> blocks, long mostAhead) {
    return new Reading(process, submit(peer, blocks, mostAhead).readAhead(), blocks);
  }

  public Reading prefetch(String peer, List<BlockId> blocks) {
    return new Reading(process, submit(peer, blocks, Long.MAX_VALUE), blocks);
  }

  private Fetch submit(String peer, List<BlockId> blocks, long mostAhead) {
    long estimate = blocks.stream().mapToLong(BlockId::mapId).sum();
    return await(node.started()).prefetch(peer, blocks, estimate, mostAhead);
  }

  public boolean hasStarted() {
    return node.started().isDone();
  }

  public State state() {
    return await(node.state());
  }

  /** Leaves as a transport does when it is closed. */
  public CompletableFuture<Void> leave() {
    return node.leave();
  }

  private <T> T await(CompletableFuture<T> future) {
    assertThat(cluster.world.runUntil(future::isDone, Cluster.PATIENCE)).isTrue();
    return future.join();
  }
}
