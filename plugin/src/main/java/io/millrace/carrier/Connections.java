package io.millrace.carrier;

import io.millrace.config.Settings;
import io.millrace.membership.DirectoryCache;
import io.millrace.wire.Cause;
import io.millrace.wire.Message.Failure;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A reader's connections on one carrier: one for each peer, made when first needed. A peer's own
 * connection to us is a separate one, so both sides may connect at once.
 */
public final class Connections {
  private final LoopContext context;
  private final Carrier carrier;
  private final DirectoryCache cache;
  private final Patience patience;
  private final Map<String, Connection> connections = new LinkedHashMap<>();
  private int serial;
  private boolean cutOff;

  public Connections(
      LoopContext context, Carrier carrier, DirectoryCache cache, Patience patience) {
    this.context = context;
    this.carrier = carrier;
    this.cache = cache;
    this.patience = patience;
    context.onEachTick(this::tick);
  }

  /** The connection to a peer. While the peer is in back-off, that is the one that failed. */
  public Connection connectionTo(String peer) {
    Connection current = connections.get(peer);
    BackOff backOff = current == null ? null : current.backOff();
    if (current != null
        && (!current.isClosed()
            || (backOff != null && !backOff.isOver(context.now(), context.timeout())))) {
      return current;
    }
    serial = (serial + 1) & 0xffff;
    Connection fresh =
        new Connection(
            context,
            carrier,
            cache,
            patience,
            peer,
            serial,
            current == null && cutOff ? doubt(peer) : backOff);
    connections.put(peer, fresh);
    fresh.start();
    return fresh;
  }

  public List<PeerState> state() {
    return connections.values().stream().map(Connection::snapshot).toList();
  }

  public void closeAll(Failure why) {
    List.copyOf(connections.values()).forEach(connection -> connection.close(why));
  }

  private void tick() {
    long now = context.now();
    connections.values().removeIf(connection -> isForgotten(connection, now));
    List.copyOf(connections.values()).forEach(Connection::tick);
    cutOff =
        connections.values().stream().noneMatch(Connection::isOpen)
            && connections.values().stream().filter(Connections::hasTimedOut).count()
                >= BackOff.HOPELESS;
  }

  private static boolean hasTimedOut(Connection connection) {
    BackOff backOff = connection.backOff();
    return backOff != null && backOff.last().cause() == Cause.TIMED_OUT;
  }

  /** Behind a firewall, a first attempt to each of many peers would cost tasks a whole timeout. */
  private BackOff doubt(String peer) {
    String reason =
        "Peer %s: it has not answered yet, and nor has any other; check the firewall and %s"
            .formatted(
                peer,
                (carrier.kind() == CarrierKind.UCX ? Settings.DEVICES : Settings.PORT_RANGE).key());
    return new BackOff(new Failure(Cause.TIMED_OUT, reason), 1, context.now());
  }

  /** A failed peer is remembered only for as long as its back-off could matter. */
  private boolean isForgotten(Connection connection, long now) {
    BackOff backOff = connection.backOff();
    return connection.isClosed() && (backOff == null || backOff.isStale(now, context.timeout()));
  }
}
