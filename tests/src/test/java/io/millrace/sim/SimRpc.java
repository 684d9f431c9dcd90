package io.millrace.sim;

import static java.util.Objects.requireNonNull;

import io.millrace.fabric.Completion;
import io.millrace.memory.Payload;
import io.millrace.rpc.Part;
import io.millrace.rpc.RpcClient;
import io.millrace.rpc.RpcNetwork;
import io.millrace.rpc.RpcService;
import io.millrace.wire.Bytes;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The simulated network of the Netty carrier. A connection keeps its order and loses nothing, but
 * it may break, and it cuts a reply into buffers anywhere.
 */
public final class SimRpc {
  private final Network network;
  private final World world;
  boolean sendsFiles = true;
  private final Map<Bytes, Place> places = new HashMap<>();
  private final Set<Socket> open = new LinkedHashSet<>();

  /** By reader, the replies that it has not released. */
  private final Map<SimProcess, Integer> held = new HashMap<>();

  SimRpc(Network network) {
    this.network = network;
    this.world = network.world;
  }

  /** Takes an address, in place of whichever process had it before. */
  public RpcNetwork join(SimProcess process, Bytes address) {
    Place place = new Place(process, address);
    places.put(address, place);
    return place;
  }

  public void breakAny() {
    if (!open.isEmpty()) {
      List.copyOf(open).get(world.random().nextInt(open.size())).close();
    }
  }

  /** Leaves the address unanswered from now on, as a firewall would. */
  public void block(Bytes address) {
    requireNonNull(places.get(address)).blocked = true;
  }

  int buffersHeldBy(SimProcess process) {
    return held.getOrDefault(process, 0);
  }

  void onDeathOf(SimProcess process) {
    List.copyOf(open).stream()
        .filter(each -> each.reader.equals(process) || each.server.process.equals(process))
        .forEach(Socket::close);
  }

  private final class Place implements RpcNetwork {
    final SimProcess process;
    final Bytes address;
    @Nullable RpcService service;
    boolean blocked;

    Place(SimProcess process, Bytes address) {
      this.process = process;
      this.address = address;
    }

    @Override
    public Bytes address() {
      return address;
    }

    @Override
    public boolean sendsFiles() {
      return sendsFiles;
    }

    @Override
    public void listen(RpcService requests) {
      service = requests;
    }

    @Override
    public RpcClient connect(Bytes to, RpcClient.Listener listener) {
      Socket socket = new Socket(process, requireNonNull(places.get(to)), listener);
      open.add(socket);
      if (socket.server.process.isDead()) {
        socket.close();
      } else if (!socket.server.blocked) {
        socket.toReader(listener::onUp);
      }
      return socket;
    }
  }

  private final class Socket implements RpcClient, RpcService.Caller {
    final SimProcess reader;
    final Place server;
    private final Listener listener;
    private final Set<Completion> sending = new LinkedHashSet<>();
    private long lastArrival;

    Socket(SimProcess reader, Place server, Listener listener) {
      this.reader = reader;
      this.server = server;
      this.listener = listener;
    }

    @Override
    public void ask(ByteBuffer request, Consumer<Payload> onReply) {
      if (network.loses()) {
        close();
      }
      server.process.schedule(
          inOrder(),
          () -> {
            if (open.contains(this) && !server.blocked) {
              requireNonNull(server.service)
                  .onRequest(this, request, (parts, done) -> respond(parts, done, onReply));
            }
          });
    }

    @Override
    public void close() {
      if (open.remove(this)) {
        reader.schedule(inOrder(), () -> listener.onBroken("it was closed"));
        server.process.schedule(inOrder(), () -> requireNonNull(server.service).onGone(this));
        List.copyOf(sending).forEach(done -> done.onComplete(false));
        sending.clear();
      }
    }

    /** The bytes are read as late as they may be, and a frozen reader holds the send up. */
    private void respond(List<Part> parts, Completion done, Consumer<Payload> onReply) {
      if (!open.contains(this)) {
        done.onComplete(false);
        return;
      }
      sending.add(done);
      toReader(
          () -> {
            ByteBuffer bytes = ByteBuffer.allocate(parts.stream().mapToInt(Part::length).sum());
            parts.forEach(part -> bytes.put(((Part.InMemory) part).bytes()));
            sending.remove(done);
            done.onComplete(true);
            onReply.accept(inPieces(bytes.flip()));
          });
    }

    private Payload inPieces(ByteBuffer bytes) {
      List<ByteBuffer> pieces = new ArrayList<>();
      for (int at = 0; at < bytes.limit(); ) {
        int left = bytes.limit() - at;
        int length =
            world.chance(0.3)
                ? left
                : world.random().nextInt(1 + (world.chance(0.3) ? Math.min(left, 8) : left));
        pieces.add(bytes.slice(at, length));
        at += length;
      }
      held.merge(reader, 1, Integer::sum);
      return new Payload(
          pieces,
          () -> {
            held.merge(reader, -1, Integer::sum);
            // Whoever reads on gets wrong bytes.
            bytes.put(0, new byte[bytes.limit()]);
          });
    }

    void toReader(Runnable event) {
      reader.schedule(
          inOrder(),
          () -> {
            if (open.contains(this)) {
              event.run();
            }
          });
    }

    private Duration inOrder() {
      lastArrival = Math.max(lastArrival, world.nanoTime() + network.delay().toNanos());
      return Duration.ofNanos(lastArrival - world.nanoTime());
    }
  }
}
