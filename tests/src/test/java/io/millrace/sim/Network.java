package io.millrace.sim;

import io.millrace.carrier.ucx.Dialer;
import io.millrace.carrier.ucx.Link;
import io.millrace.carrier.ucx.Port;
import io.millrace.memory.Window;
import io.millrace.wire.Bytes;
import io.millrace.wire.Header;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The simulated fabric: who listens where, and what befalls messages on their way. */
public final class Network {
  /** Sees each message that is sent, and says whether it gets through. */
  @FunctionalInterface
  public interface Tap {
    boolean passes(Header header, ByteBuffer body);
  }

  final World world;

  /** Windows that the fabric holds. Nobody may hand one over a second time. */
  final Set<Window> busy = new HashSet<>();

  private final Map<Bytes, SimPort> ports = new HashMap<>();
  private final Set<SimLink> links = new LinkedHashSet<>();
  private Duration jitter = Duration.ofMillis(1);
  private double loss;
  private double duplication;
  private Tap tap = (header, body) -> true;
  private int dials;

  /** The most receives that any link has had under way. */
  long mostReceiving;

  /** How much longer than a message the bytes of a rendezvous take. */
  Duration carrying = Duration.ZERO;

  /** How long the fabric keeps the window of a receive that was cancelled. */
  Duration cancelling = Duration.ZERO;

  Network(World world) {
    this.world = world;
  }

  /** Messages overtake each other within the jitter. */
  public void setFaults(Duration jitter, double loss, double duplication) {
    this.jitter = jitter;
    this.loss = loss;
    this.duplication = duplication;
  }

  public void setTap(Tap tap) {
    this.tap = tap;
  }

  public int dials() {
    return dials;
  }

  public int openLinks() {
    return links.size();
  }

  /** Listens at an address, in place of whichever process had it before. */
  public Port listen(SimProcess process, Bytes address) {
    SimPort port = new SimPort(process, address);
    ports.put(address, port);
    return port;
  }

  public Dialer dialer(SimProcess process) {
    return (address, listener) -> {
      dials++;
      SimPort port = ports.get(address);
      SimLink link = open(process, listener);
      if (port == null || port.process.isDead()) {
        link.breakSoon();
      } else {
        link.dial(port);
      }
      return link;
    };
  }

  /** Breaks one link, at one end. The other end hears of it later. */
  public void breakAnyLink() {
    if (!links.isEmpty()) {
      List.copyOf(links).get(world.random().nextInt(links.size())).breakSoon();
    }
  }

  void kill(SimProcess process) {
    process.kill();
    List.copyOf(links).forEach(link -> link.onDeathOf(process));
  }

  SimLink open(SimProcess process, Link.Listener listener) {
    SimLink link = new SimLink(this, process, listener);
    links.add(link);
    return link;
  }

  void forget(SimLink link) {
    links.remove(link);
  }

  Duration delay() {
    return world.upTo(jitter).plusNanos(50_000);
  }

  boolean loses() {
    return world.chance(loss);
  }

  boolean passes(Header header, ByteBuffer body) {
    return tap.passes(header, body.slice()) && !loses();
  }

  boolean duplicates() {
    return world.chance(duplication);
  }

  static final class SimPort implements Port {
    final SimProcess process;
    Greeter greeter = (header, body, back) -> {};
    private final Bytes address;

    SimPort(SimProcess process, Bytes address) {
      this.process = process;
      this.address = address;
    }

    @Override
    public Bytes address() {
      return address;
    }

    @Override
    public void listen(Greeter greeter) {
      this.greeter = greeter;
    }
  }
}
