package io.millrace.sim;

import static java.util.Objects.requireNonNull;

import io.millrace.carrier.Carrier;
import io.millrace.carrier.CarrierKind;
import io.millrace.carrier.Client;
import io.millrace.carrier.Completion;
import io.millrace.carrier.LoopContext;
import io.millrace.carrier.Part;
import io.millrace.carrier.PeerWork;
import io.millrace.carrier.Requests;
import io.millrace.carrier.Session;
import io.millrace.membership.Descriptor;
import io.millrace.memory.Payload;
import io.millrace.memory.Window;
import io.millrace.metrics.Counter;
import io.millrace.wire.Bytes;
import io.millrace.wire.Cause;
import io.millrace.wire.Message;
import io.millrace.wire.RequestId;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The simulated Netty carrier. A connection keeps its order and loses nothing, but it may break,
 * and it cuts a reply into buffers anywhere.
 */
public final class SimRpc {
  private static final Message.Failure BROKEN =
      new Message.Failure(Cause.CONNECTION_LOST, "it was closed");

  private final Network network;
  private final World world;
  boolean sendsFiles = true;
  private final Map<Integer, Place> places = new HashMap<>();
  private final Set<Socket> open = new LinkedHashSet<>();

  /** By reader, the replies that it has not released. */
  private final Map<SimProcess, Integer> held = new HashMap<>();

  SimRpc(Network network) {
    this.network = network;
    this.world = network.world;
  }

  public static int portAt(Bytes address) {
    return address.hashCode() | 1;
  }

  /** Takes a port, in place of whichever process had it before. */
  public Carrier join(SimProcess process, int port) {
    Place place = new Place(process);
    places.put(port, place);
    return place;
  }

  public void breakAny() {
    if (!open.isEmpty()) {
      List.copyOf(open).get(world.random().nextInt(open.size())).cut();
    }
  }

  /** Leaves the port unanswered from now on, as a firewall would. */
  public void block(int port) {
    requireNonNull(places.get(port)).blocked = true;
  }

  int buffersHeldBy(SimProcess process) {
    return held.getOrDefault(process, 0);
  }

  void onDeathOf(SimProcess process) {
    List.copyOf(open).stream()
        .filter(each -> each.reader.equals(process) || each.server.process.equals(process))
        .forEach(Socket::cut);
  }

  private final class Place implements Carrier {
    final SimProcess process;
    @Nullable LoopContext context;
    Session.@Nullable Handler handler;
    boolean blocked;

    Place(SimProcess process) {
      this.process = process;
    }

    @Override
    public CarrierKind kind() {
      return CarrierKind.NETTY;
    }

    @Override
    public boolean sendsFiles() {
      return sendsFiles;
    }

    @Override
    public void serve(LoopContext serving, Session.Handler requests) {
      context = serving;
      handler = requests;
    }

    @Override
    public Client dial(
        LoopContext fetching, Descriptor peer, Requests requests, Client.Listener listener) {
      Socket socket = new Socket(process, fetching, peer, requests, listener);
      open.add(socket);
      if (socket.server.process.isDead()) {
        socket.cut();
      } else if (!socket.server.blocked) {
        socket.toReader(listener::onOpen);
      }
      return socket;
    }
  }

  private final class Socket implements Client {
    final SimProcess reader;
    final Place server;
    private final LoopContext context;
    private final long incarnation;
    private final Requests requests;
    private final Client.Listener listener;
    private final ServersEnd session = new ServersEnd();
    private final Set<Completion> sending = new LinkedHashSet<>();
    private long lastArrival;
    private boolean closed;

    Socket(
        SimProcess reader,
        LoopContext context,
        Descriptor peer,
        Requests requests,
        Client.Listener listener) {
      this.reader = reader;
      this.server = requireNonNull(places.get(peer.nettyPort()));
      this.context = context;
      this.incarnation = peer.incarnation();
      this.requests = requests;
      this.listener = listener;
    }

    @Override
    public void send(RequestId id, Message.Request request) {
      if (network.loses()) {
        cut();
      }
      server.process.schedule(inOrder(), () -> session.onRequest(id, request));
    }

    @Override
    public boolean isWorthWaitingFor() {
      return true;
    }

    @Override
    public void close(Message.Failure why) {
      if (!closed) {
        closed = true;
        cut();
        listener.onClosed(why);
      }
    }

    void cut() {
      if (open.remove(this)) {
        reader.schedule(inOrder(), () -> close(BROKEN));
        server.process.schedule(inOrder(), () -> session.close(BROKEN));
        List.copyOf(sending).forEach(done -> finish(done, false));
      }
    }

    void toReader(PeerWork event) {
      reader.schedule(
          inOrder(),
          () -> {
            if (open.contains(this)) {
              event.runOr(this::close, context.metrics());
            }
          });
    }

    private void finish(Completion done, boolean sent) {
      sending.remove(done);
      server.process.execute(() -> done.onComplete(sent));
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

    private Duration inOrder() {
      lastArrival = Math.max(lastArrival, world.nanoTime() + network.delay().toNanos());
      return Duration.ofNanos(lastArrival - world.nanoTime());
    }

    private final class ServersEnd implements Session {
      private int outstanding;

      void onRequest(RequestId id, Message.Request request) {
        LoopContext serving = server.context;
        if (serving == null || serving.self().incarnation() != incarnation) {
          cut();
        } else if (open.contains(Socket.this) && !server.blocked) {
          outstanding++;
          requireNonNull(server.handler).onOpened(this);
          PeerWork work = () -> server.handler.onRequest(this, id.pack(), request);
          work.runOr(this::close, serving.metrics());
        }
      }

      @Override
      public String reader() {
        return context.self().name();
      }

      @Override
      public @Nullable Executor fileSender() {
        return sendsFiles ? server.process : null;
      }

      @Override
      public void reply(long id, Message message) {
        respond(sent -> {}, () -> requests.onMessage(RequestId.unpack(id), message));
      }

      /** The bytes are read as late as they may be. */
      @Override
      public void reply(long id, Window window, Packed packed, Completion done) {
        respond(
            done,
            () -> {
              ByteBuffer bytes =
                  ByteBuffer.allocate(packed.parts().stream().mapToInt(Part::length).sum());
              packed.parts().forEach(part -> bytes.put(((Part.InMemory) part).bytes()));
              requests.onData(
                  RequestId.unpack(id),
                  inPieces(bytes.flip()),
                  Counter.NETTY_CARRIER_BYTES_RECEIVED);
            });
      }

      @Override
      public int outstanding() {
        return outstanding;
      }

      @Override
      public void close(Message.Failure why) {
        cut();
        if (server.handler != null) {
          server.handler.onClosed(this);
        }
      }

      /** A frozen reader holds the send up, until its deadline. */
      private void respond(Completion done, PeerWork arrival) {
        Completion counted =
            sent -> {
              outstanding--;
              done.onComplete(sent);
            };
        if (!open.contains(Socket.this)) {
          finish(counted, false);
          return;
        }
        sending.add(counted);
        toReader(
            () -> {
              finish(counted, true);
              arrival.run();
            });
        server.process.schedule(
            Duration.ofNanos(context.timeout()),
            () -> {
              if (sending.contains(counted)) {
                cut();
              }
            });
      }
    }
  }
}
