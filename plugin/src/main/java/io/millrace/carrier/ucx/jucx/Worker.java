package io.millrace.carrier.ucx.jucx;

import io.millrace.carrier.Completion;
import io.millrace.carrier.ucx.Link;
import io.millrace.carrier.ucx.Port;
import io.millrace.log.Loggers;
import io.millrace.wire.Bytes;
import io.millrace.wire.Digest;
import io.millrace.wire.Header;
import io.millrace.wire.Limits;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.openucx.jucx.UcxException;
import org.openucx.jucx.UcxUtils;
import org.openucx.jucx.ucp.UcpAmData;
import org.openucx.jucx.ucp.UcpConstants;
import org.openucx.jucx.ucp.UcpEndpoint;
import org.openucx.jucx.ucp.UcpRequest;
import org.openucx.jucx.ucp.UcpWorker;
import org.openucx.jucx.ucs.UcsConstants;
import org.slf4j.Logger;

/** One UCX worker and its links. It closes when nothing uses it. */
final class Worker {
  /** All messages share one active-message id. The header tells them apart. */
  static final int MESSAGE_ID = 0;

  /** UCX and we both remember each server that was dialled, until the worker closes. */
  static final int MOST_BYGONE = 256;

  private static final int LAST_TURNS = 16;
  private static final Logger LOG = Loggers.of(Worker.class);

  private final UcxContext context;
  private final Executor events;
  private final UcpWorker ucp;
  private final Bytes address;
  private final int eventFd;
  private final WorkerSockets sockets;
  // By native endpoint. This also keeps the endpoints alive, which JUCX holds only weakly.
  private final Map<Long, UcxLink> links = new HashMap<>();
  private final Set<Bytes> dialled = new HashSet<>();
  private final List<UcpRequest> closingEndpoints = new ArrayList<>();
  private final Set<Operation> operations = new HashSet<>();
  private Port.@Nullable Greeter greeter;
  private long lastClosedAt = System.nanoTime();
  private long drainingTurns;
  private boolean retired;

  /** {@code events} runs a task on the loop, outside any UCX callback. */
  Worker(UcxContext context, Executor events) throws IOException {
    this.context = context;
    this.events = events;
    ucp = context.openWorker();
    address = new Bytes(copy(ucp.getAddress()));
    eventFd = ucp.getEventFD();
    sockets = new WorkerSockets(eventFd);
    ucp.setAmRecvHandler(MESSAGE_ID, this::onMessage, UcpConstants.UCP_AM_FLAG_WHOLE_MSG);
  }

  Bytes address() {
    return address;
  }

  Digest digest() {
    return context.digest();
  }

  void listen(Port.Greeter greeter) {
    this.greeter = greeter;
  }

  /** Hears of a signal from now on, outside UCX. */
  void on(Signal signal, Consumer<Bytes> handler) {
    ucp.setAmRecvHandler(
        signal.id,
        (headerAt, headerBytes, data, from) -> {
          if (!data.isDataValid() || data.getLength() > Limits.ADDRESS_BYTES) {
            return UcsConstants.STATUS.UCS_ERR_REJECTED;
          }
          Bytes body = new Bytes(body(data).array());
          later(() -> handler.accept(body));
          return UcsConstants.STATUS.UCS_OK;
        },
        UcpConstants.UCP_AM_FLAG_WHOLE_MSG);
  }

  /** True at most once for each server. */
  boolean claimDial(Bytes server) {
    if (dialled.size() - links.size() >= Math.max(MOST_BYGONE, links.size())) {
      retire();
    }
    return !retired && dialled.add(server);
  }

  UcxLink dial(Bytes server, Link.Listener listener) throws IOException {
    return connect(server, /* dials= */ true, listener);
  }

  private UcxLink connect(Bytes peer, boolean dials, Link.Listener listener) throws IOException {
    UcxLink link = new UcxLink(this, context, peer, dials, listener);
    links.put(link.id(), link);
    return link;
  }

  boolean hasLinks() {
    return !links.isEmpty();
  }

  /** Takes no more links, and asks those that it has to close. */
  void retire() {
    retired = true;
    dialled.clear();
    links.values().forEach(UcxLink::retire);
  }

  void shutDown() {
    greeter = null;
    List.copyOf(links.values()).forEach(UcxLink::close);
  }

  boolean progress() {
    try {
      return ucp.progress() > 0;
    } catch (Exception e) {
      throw new IllegalStateException("A UCX callback threw.", e);
    }
  }

  /** Prepares {@link #eventFd} for a sleep; false if there is work to do first. */
  boolean arm() {
    return Libucp.ucp_worker_arm(ucp.getNativeId()) == UcsConstants.STATUS.UCS_OK;
  }

  int eventFd() {
    return eventFd;
  }

  boolean closeIfUnused() {
    closingEndpoints.removeIf(UcpRequest::isCompleted);
    boolean unused =
        greeter == null && links.isEmpty() && operations.isEmpty() && closingEndpoints.isEmpty();
    if (unused) {
      // An endpoint counts as closed while its last flush is still queued, and that would abort.
      for (int turn = 0; turn < LAST_TURNS; turn++) {
        progress();
      }
      sockets.close();
      context.closeWorker(ucp);
    }
    return unused;
  }

  /** Whether it has had no use for so long, and is open only for UCX's unfinished work. */
  boolean hasDrainedFor(Duration time) {
    // Turns too, since a pause of this process gives UCX no chance.
    return greeter == null
        && links.isEmpty()
        && ++drainingTurns > LAST_TURNS
        && System.nanoTime() - lastClosedAt > time.toNanos();
  }

  /** Fails its operations. It must never progress again, and to close it would abort. */
  void abandon() {
    List.copyOf(operations).forEach(operation -> operation.complete(false));
    sockets.close();
  }

  WorkerSockets sockets() {
    return sockets;
  }

  UcpWorker ucp() {
    return ucp;
  }

  void later(Runnable event) {
    events.execute(event);
  }

  /** Counts an operation as open until its completion has run. */
  Operation begin(Completion done) {
    Operation operation =
        new Operation(
            events,
            (ended, succeeded) -> {
              operations.remove(ended);
              done.onComplete(succeeded);
            });
    operations.add(operation);
    return operation;
  }

  void closeEndpoint(long id, UcpEndpoint endpoint) {
    links.remove(id);
    lastClosedAt = System.nanoTime();
    try {
      closingEndpoints.add(endpoint.closeNonBlockingForce());
    } catch (UcxException e) {
      LOG.debug("An endpoint had failed before it was closed.", e);
    }
  }

  /** Runs inside UCX, so it only copies and queues. */
  private int onMessage(
      long headerAt, long headerBytes, UcpAmData data, @Nullable UcpEndpoint from) {
    int refused =
        data.isDataValid() ? UcsConstants.STATUS.UCS_OK : UcsConstants.STATUS.UCS_ERR_REJECTED;
    UcxLink link = from == null ? null : links.get(from.getNativeId());
    try {
      if (headerBytes != Header.BYTES
          || (data.isDataValid() && data.getLength() > Limits.CONTROL_BYTES)) {
        if (link != null) {
          link.fail(
              "it sent a header of %d bytes and a body of %d, past the limits"
                  .formatted(headerBytes, data.getLength()));
        }
        return refused;
      }
      Header header = Header.read(UcxUtils.getByteBufferView(headerAt, headerBytes));
      if (link != null && !data.isDataValid()) {
        link.onRendezvous(header, data);
        return UcsConstants.STATUS.UCS_INPROGRESS;
      } else if (link != null) {
        link.onEager(header, body(data));
      } else if (from != null && data.isDataValid()) {
        onStranger(from.getNativeId(), header, body(data));
      }
    } catch (Throwable e) {
      LOG.error("Could not take a message from UCX.", e);
      if (link != null) {
        link.fail(e.toString());
      }
    }
    return refused;
  }

  private void onStranger(long endpoint, Header header, ByteBuffer body) {
    later(
        () -> {
          // An earlier message of this batch may have made the link.
          if (greeter != null && !links.containsKey(endpoint)) {
            greeter.onStranger(
                header, body, (reader, listener) -> connect(reader, /* dials= */ false, listener));
          }
        });
  }

  private static ByteBuffer body(UcpAmData data) {
    return data.getLength() == 0
        ? ByteBuffer.allocate(0)
        : ByteBuffer.wrap(
            copy(UcxUtils.getByteBufferView(data.getDataAddress(), data.getLength())));
  }

  private static byte[] copy(ByteBuffer source) {
    byte[] bytes = new byte[source.remaining()];
    source.get(bytes);
    return bytes;
  }
}
