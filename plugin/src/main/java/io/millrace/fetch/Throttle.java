package io.millrace.fetch;

import io.millrace.connection.Carrier;
import io.millrace.connection.Connection;
import io.millrace.wire.Limits;

/** How far one fetch may run ahead of its reader, and how much it asks for at a time. */
final class Throttle {
  private final Appetite appetite;
  private final FetchWindows windows;
  private final Delivery delivery;
  private int windowsInFlight;
  private Carrier lastCarrier = Carrier.UCX;
  private boolean slow;
  private long consumed;

  Throttle(Appetite appetite, FetchWindows windows, Delivery delivery) {
    this.appetite = appetite;
    this.windows = windows;
    this.delivery = delivery;
  }

  /** Until this, one window is all that is allowed. */
  void open(int windowsInFlight) {
    this.windowsInFlight = windowsInFlight;
  }

  boolean isOpen() {
    return windowsInFlight > 0;
  }

  boolean isFrugal() {
    return appetite.pace() == Pace.FRUGAL;
  }

  void onRequest(Carrier carrier) {
    lastCarrier = carrier;
  }

  void onReply(boolean tookLong) {
    slow = tookLong;
  }

  void onConsumed(int bytes) {
    consumed += bytes;
  }

  boolean allowsAWindow() {
    long most =
        Math.min(mostWindows(lastCarrier, windows.arePlenty()), bytesAhead() / windows.size());
    return delivery.ahead() < Math.max(1, most);
  }

  /** How far the next window may be filled. */
  int windowBytes() {
    return (int) Math.min(windows.size(), bytesAhead());
  }

  /**
   * The windows for one request, of which the first is granted. A request passes eight threads,
   * which costs a third as much as moving a window does. On a slow link that is nothing, and a
   * larger reply could outlast its deadline.
   */
  int windowsAtOnce(Connection connection) {
    long room = Math.min(room(connection), 1 + windows.spare());
    return (int) Math.max(1, Math.min(fullRequest(connection), room));
  }

  /** A reader that has enough in hand waits until it may make a full request. */
  boolean waitsForRoom(Connection connection) {
    int full = fullRequest(connection);
    return full > 1
        && delivery.ahead() >= full
        && Math.min(room(connection), windows.spare()) < full;
  }

  private int fullRequest(Connection connection) {
    return connection.sendsFiles() && !isFrugal() && !slow
        ? Math.min(Limits.FILE_WINDOWS, windowsInFlight)
        : 1;
  }

  private long room(Connection connection) {
    return mostWindows(connection.carrier(), true) - delivery.ahead();
  }

  private long mostWindows(Carrier carrier, boolean deep) {
    int most = windowsInFlight * (deep ? carrier.depth() : 1);
    return carrier == Carrier.UCX ? most : Math.min(most, appetite.mostBuffered() / windows.size());
  }

  private long bytesAhead() {
    return isFrugal() ? Pace.frugalBytes(consumed) : Long.MAX_VALUE;
  }
}
