package io.millrace.sim;

import static java.util.Objects.requireNonNull;

import io.millrace.carrier.Completion;
import io.millrace.carrier.ucx.Link;
import io.millrace.carrier.ucx.Offer;
import io.millrace.memory.Window;
import io.millrace.wire.Bytes;
import io.millrace.wire.Header;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One end of a simulated link. It is as harsh as UCX: a rendezvous reads the sender's window late,
 * a cancelled receive writes to its window until it completes, and a close is heard only much
 * later.
 */
final class SimLink implements Link {
  private static final int EAGER_BYTES = 8192;
  private static final Duration CLOSE_IS_HEARD = Duration.ofSeconds(30);

  private final Network network;
  private final SimProcess process;
  private final Listener listener;
  private final Set<Operation> operations = new LinkedHashSet<>();
  private Network.@Nullable SimPort dialled;
  private @Nullable SimLink other;
  private final Queue<Runnable> earlySends = new ArrayDeque<>();
  private boolean up;
  private boolean closed;

  SimLink(Network network, SimProcess process, Listener listener) {
    this.network = network;
    this.process = process;
    this.listener = listener;
  }

  @Override
  public Bytes localAddress() {
    return new Bytes(new byte[] {1});
  }

  @Override
  public Set<String> transports() {
    return Set.of("tcp/simulated");
  }

  @Override
  public void send(Header header, Window window, int length, Mode mode, Completion done) {
    if (!up && !closed) {
      earlySends.add(() -> send(header, window, length, mode, done));
      return;
    }
    ByteBuffer body = window.bytes().limit(length);
    boolean passes = !closed && network.passes(header, body);
    Operation send = new Operation(window, done);
    if (closed) {
      send.finish(false);
      return;
    }
    boolean eager = mode == Mode.EAGER || (mode == Mode.AUTO && length <= EAGER_BYTES);

    if (passes && network.duplicates()) {
      carry(header, copy(body), eager, null);
    }
    if (passes) {
      carry(header, eager ? copy(body) : body, eager, send);
    }
    if (eager) {
      send.finish(true);
    }
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      network.forget(this);
      runEarlySends();
      List.copyOf(operations).forEach(operation -> operation.finish(false));
      network.world.after(CLOSE_IS_HEARD, this::breakOther);
    }
  }

  void dial(Network.SimPort port) {
    dialled = port;
    connectTo(port.process);
  }

  /** Connecting takes a turn of the other side's loop, so a frozen peer holds it up. */
  private void connectTo(SimProcess peer) {
    peer.schedule(network.delay(), () -> process.schedule(network.delay(), this::goUp));
  }

  private void goUp() {
    up = true;
    runEarlySends();
    if (!closed) {
      listener.onUp();
    }
  }

  private void runEarlySends() {
    while (!earlySends.isEmpty()) {
      earlySends.remove().run();
    }
  }

  void breakSoon() {
    process.schedule(
        network.delay(),
        () -> {
          if (!closed) {
            listener.onBroken("a simulated reset");
          }
        });
  }

  void onDeathOf(SimProcess dead) {
    if (process == dead) {
      close();
      breakOther();
    }
  }

  private void breakOther() {
    if (other != null) {
      other.breakSoon();
    }
  }

  private void carry(Header header, ByteBuffer body, boolean eager, @Nullable Operation send) {
    SimProcess receiver = other != null ? other.process : dialled != null ? dialled.process : null;
    if (receiver != null) {
      receiver.schedule(network.delay(), () -> arrive(header, body, eager, send));
    }
  }

  private void arrive(Header header, ByteBuffer body, boolean eager, @Nullable Operation send) {
    if (other == null) {
      if (eager && dialled != null) {
        dialled.greeter.onStranger(header, body, this::dialBack);
      }
    } else if (!other.closed && eager) {
      other.listener.onEager(header, body);
    } else if (!other.closed) {
      other.listener.onRendezvous(header, other.new SimOffer(body, send));
    }
  }

  private Link dialBack(Bytes address, Listener serverEnd) {
    SimLink back = network.open(requireNonNull(dialled).process, serverEnd);
    other = back;
    back.other = this;
    back.connectTo(process);
    if (closed) {
      back.breakSoon();
    }
    return back;
  }

  private static ByteBuffer copy(ByteBuffer body) {
    return ByteBuffer.allocate(body.remaining()).put(body.slice()).flip();
  }

  private final class Operation {
    final Window window;
    final Completion done;
    boolean finished;
    boolean receiving;

    Operation(Window window, Completion done) {
      this.window = window;
      this.done = done;
      if (!network.busy.add(window)) {
        throw new AssertionError("A window was handed to the fabric twice.");
      }
      operations.add(this);
    }

    void finish(boolean succeeded) {
      if (finished) {
        return;
      }
      finished = true;
      operations.remove(this);
      process.schedule(
          network.delay().plus(receiving && !succeeded ? network.cancelling : Duration.ZERO),
          () -> {
            if (receiving && !succeeded) {
              window.bytes().putLong(-1L).putLong(-1L);
            }
            network.busy.remove(window);
            done.onComplete(succeeded);
          });
    }
  }

  private final class SimOffer implements Offer {
    private final ByteBuffer body;
    private final @Nullable Operation send;
    private boolean answered;

    SimOffer(ByteBuffer body, @Nullable Operation send) {
      this.body = body;
      this.send = send;
    }

    @Override
    public long length() {
      return body.remaining();
    }

    @Override
    public void receive(Window target, Completion done) {
      answer();
      Operation receive = new Operation(target, done);
      receive.receiving = true;
      network.mostReceiving =
          Math.max(network.mostReceiving, operations.stream().filter(o -> o.receiving).count());
      if (closed || length() > target.size()) {
        receive.finish(false);
      } else if (!network.loses()) {
        // The bytes come from the sender's loop, so a frozen sender holds them up.
        requireNonNull(other)
            .process
            .schedule(network.delay().plus(network.carrying), () -> transfer(receive));
      }
    }

    @Override
    public void decline() {
      answer();
      acknowledge();
    }

    private void transfer(Operation receive) {
      if (!receive.finished && (send == null || !send.finished)) {
        receive.window.bytes().put(body.slice());
        receive.finish(true);
        acknowledge();
      }
    }

    private void acknowledge() {
      if (send != null && !network.loses()) {
        send.finish(true);
      }
    }

    private void answer() {
      if (answered) {
        throw new AssertionError("An offer was answered twice.");
      }
      answered = true;
    }
  }
}
