package io.millrace.carrier.ucx.jucx;

import com.sun.jna.Pointer;
import io.millrace.carrier.Completion;
import io.millrace.carrier.ucx.Link;
import io.millrace.carrier.ucx.Offer;
import io.millrace.memory.Window;
import io.millrace.wire.Bytes;
import io.millrace.wire.Header;
import io.millrace.wire.Limits;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import org.openucx.jucx.UcxException;
import org.openucx.jucx.ucp.UcpAmData;
import org.openucx.jucx.ucp.UcpConstants;
import org.openucx.jucx.ucp.UcpEndpoint;
import org.openucx.jucx.ucp.UcpEndpointParams;
import org.openucx.jucx.ucs.UcsConstants;

/** A link on one UCX endpoint. It never touches the endpoint after it failed or closed. */
final class UcxLink implements Link {
  private enum State {
    CONNECTING,
    UP,
    FAILED,
    CLOSED
  }

  private final Worker worker;
  private final UcxContext context;
  private final Listener listener;
  private final UcpEndpoint endpoint;
  private final long id;
  private final Queue<Runnable> earlySends = new ArrayDeque<>();
  private final Set<HeldOffer> offers = new HashSet<>();
  private Set<String> transports = Set.of();
  // Empty on a server, unless the reader has an earlier worker's port: then UCX dials it anew.
  private List<WorkerSockets.Claim> sockets = List.of();
  private Runnable afterClose = () -> {};
  private State state = State.CONNECTING;

  UcxLink(Worker worker, UcxContext context, Bytes peer, boolean dials, Listener listener)
      throws IOException {
    this.worker = worker;
    this.context = context;
    this.listener = listener;
    // No link claims the sockets that a server has accepted, and they too may wait to write.
    Set<String> others = dials ? Set.of() : worker.sockets().writers();
    try (NativeBuffer memory = new NativeBuffer(Limits.ADDRESS_BYTES)) {
      // UCX takes an address without its length, so even a short one must not end the memory.
      ByteBuffer address = memory.bytes().put(0, peer.toArray());
      endpoint =
          worker
              .ucp()
              .newEndpoint(
                  new UcpEndpointParams()
                      .setUcpAddress(address)
                      // This also keeps a peer's late data out of a window that is reused.
                      .setPeerErrorHandlingMode()
                      .setErrorHandler((ep, status, message) -> onError(message)));
    } catch (UcxException e) {
      throw new IOException("UCX could not connect: " + e.getMessage(), e);
    }
    id = endpoint.getNativeId();
    claimSockets(others);
    // A send that is queued while a shared-memory connection fails crashes UCX.
    worker.begin(this::onFlushed).start(endpoint::flushNonBlocking);
  }

  long id() {
    return id;
  }

  @Override
  public Bytes localAddress() {
    return worker.address();
  }

  @Override
  public Set<String> transports() {
    if (transports.isEmpty() && state == State.UP) {
      transports = EndpointInfo.transports(id);
    }
    return transports;
  }

  @Override
  public void send(Header header, Window body, int length, Mode mode, Completion done) {
    if (state == State.CONNECTING) {
      earlySends.add(() -> send(header, body, length, mode, done));
      return;
    }
    Operation send = worker.begin(done);
    if (state != State.UP) {
      send.complete(false);
      return;
    }
    header.write(body.headroom());
    long at = context.addressOf(body);
    // The reply flag tells the receiver which of its links the message belongs to.
    long flags = UcpConstants.UCP_AM_SEND_FLAG_REPLY | flag(mode);
    send.start(
        callback ->
            endpoint.sendAmNonBlocking(
                Worker.MESSAGE_ID,
                at - Window.HEADROOM,
                Header.BYTES,
                at,
                length,
                flags,
                callback,
                context.requestParams()));
  }

  @Override
  public void close() {
    if (state == State.CLOSED) {
      return;
    }
    state = State.CLOSED;
    runEarlySends();
    List.copyOf(offers).forEach(HeldOffer::decline);
    worker.sockets().shutDown(sockets);
    worker.closeEndpoint(id, endpoint);
    worker.later(afterClose);
  }

  /** Its worker may close it too. */
  void afterClose(Runnable task) {
    afterClose = task;
  }

  /** Sends a few bytes, if the link is up. */
  void signal(Signal signal, Bytes body) {
    if (state != State.UP) {
      return;
    }
    byte[] bytes = body.toArray();
    NativeBuffer memory = new NativeBuffer(bytes.length);
    memory.pointer().write(0, bytes, 0, bytes.length);
    long at = Pointer.nativeValue(memory.pointer());
    worker
        .begin(sent -> memory.close())
        .start(
            callback ->
                endpoint.sendAmNonBlocking(
                    signal.id,
                    0,
                    0,
                    at,
                    bytes.length,
                    UcpConstants.UCP_AM_SEND_FLAG_EAGER,
                    callback,
                    UcsConstants.MEMORY_TYPE.UCS_MEMORY_TYPE_HOST));
  }

  void retire() {
    tell(listener::onRetire);
  }

  void fail(String reason) {
    if (state == State.CONNECTING || state == State.UP) {
      state = State.FAILED;
      tell(() -> listener.onBroken(reason));
    }
  }

  void onEager(Header header, ByteBuffer body) {
    tell(() -> listener.onEager(header, body));
  }

  void onRendezvous(Header header, UcpAmData data) {
    HeldOffer offer = new HeldOffer(data);
    tell(() -> listener.onRendezvous(header, offer));
    offers.add(offer);
  }

  private void claimSockets(Set<String> others) {
    try {
      sockets = worker.sockets().claimNew(others);
    } catch (IOException e) {
      fail("its socket could not be found: " + e.getMessage());
    }
  }

  private void onError(String message) {
    // UCX closes their sockets, and frees them.
    worker.sockets().release(sockets);
    sockets = List.of();
    fail("UCX reports \"" + message + "\"");
  }

  private void tell(Runnable event) {
    worker.later(
        () -> {
          if (state != State.CLOSED) {
            event.run();
          }
        });
  }

  private void onFlushed(boolean succeeded) {
    if (!succeeded) {
      fail("UCX could not connect");
    } else if (state == State.CONNECTING) {
      state = State.UP;
      runEarlySends();
      tell(listener::onUp);
    }
  }

  private void runEarlySends() {
    while (!earlySends.isEmpty()) {
      earlySends.remove().run();
    }
  }

  private static long flag(Mode mode) {
    return switch (mode) {
      case AUTO -> 0;
      case EAGER -> UcpConstants.UCP_AM_SEND_FLAG_EAGER;
      case RENDEZVOUS -> UcpConstants.UCP_AM_SEND_FLAG_RNDV;
    };
  }

  /** A rendezvous descriptor. UCX must get it back exactly once, while the worker lives. */
  private final class HeldOffer implements Offer {
    private final UcpAmData data;

    HeldOffer(UcpAmData data) {
      this.data = data;
    }

    @Override
    public long length() {
      return data.getLength();
    }

    @Override
    public void receive(Window target, Completion done) {
      Operation receive = worker.begin(done);
      // Receiving from a dead endpoint throws, and into a short buffer aborts.
      boolean alive = state == State.CONNECTING || state == State.UP;
      if (!alive || length() <= 0 || length() > target.size() || !offers.remove(this)) {
        decline();
        receive.complete(false);
        return;
      }
      receive.start(
          callback ->
              worker
                  .ucp()
                  .recvAmDataNonBlocking(
                      data.getDataHandle(),
                      context.addressOf(target),
                      length(),
                      callback,
                      context.requestParams()));
    }

    @Override
    public void decline() {
      if (offers.remove(this)) {
        worker.ucp().amDataRelease(data.getDataHandle());
      }
    }
  }
}
