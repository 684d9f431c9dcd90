package io.millrace.connection;

import io.millrace.memory.Payload;
import io.millrace.memory.Window;
import io.millrace.wire.Decoder;
import io.millrace.wire.Extent;
import io.millrace.wire.Message;
import io.millrace.wire.ProtocolException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A request that has not had its outcome. It owns the window for the reply until then. */
public final class PendingRequest {
  private final Message.Request request;
  private final long sentAt;
  private @Nullable Window window;
  private @Nullable Consumer<Reply> handler;
  private boolean answered;

  PendingRequest(
      Message.Request request, @Nullable Window window, Consumer<Reply> handler, long sentAt) {
    this.request = request;
    this.window = window;
    this.handler = handler;
    this.sentAt = sentAt;
  }

  /**
   * Gives up on the outcome. The window goes back to its pool now, or, if the fabric is filling it,
   * as soon as that ends.
   */
  public void revoke() {
    handler = null;
    releaseWindow();
  }

  /** Whether it has had its outcome, or was revoked. */
  public boolean isSettled() {
    return handler == null;
  }

  long sentAt() {
    return sentAt;
  }

  /** True for the first reply only. */
  boolean claimAnswer() {
    boolean first = !answered;
    answered = true;
    return first;
  }

  /** Takes the window for a reply of this length; null if the request was revoked. */
  @Nullable Window takeWindow(long length) throws ProtocolException {
    boolean expected =
        request instanceof Message.TransferRequest transfer
            ? length == transfer.bytes()
            : request.withWindow() && length > 0 && (window == null || length <= window.size());
    if (!expected) {
      throw new ProtocolException(length + " bytes of data that do not answer the request");
    }
    Window taken = window;
    window = null;
    return taken;
  }

  /** Checks a control message against the request. */
  Reply check(Message message) throws ProtocolException {
    if (message instanceof Message.Failure failure && failure.position() < request.size()) {
      return new Reply.Failed(failure);
    }
    if (message instanceof Message.MetadataResponse response
        && !request.withWindow()
        && response.extents().size() == request.size()) {
      return new Reply.Metadata(response);
    }
    throw new ProtocolException("a %s that does not answer the request".formatted(message.type()));
  }

  /** Checks a filled window against the request. */
  Reply.Data check(Payload filled) throws ProtocolException {
    if (request instanceof Message.TransferRequest) {
      return new Reply.Data(filled, null);
    }
    int length = filled.size();
    Message.MetadataResponse lead = Decoder.readLead(filled);
    // Each term is capped, so that lengths from the wire cannot overflow the sum.
    long described = 0;
    for (Extent extent : lead.extents()) {
      described += Math.max(0, Math.min(extent.length(), length));
    }
    if (lead.extents().size() != request.size() || filled.size() > described) {
      throw new ProtocolException("a first window that does not answer the request");
    }
    return new Reply.Data(filled, lead);
  }

  void complete(Reply reply) {
    Consumer<Reply> waiting = handler;
    revoke();
    if (waiting != null) {
      waiting.accept(reply);
    } else if (reply instanceof Reply.Data data) {
      data.payload().release();
    }
  }

  boolean holdsWindow() {
    return request.withWindow() && (window != null || answered);
  }

  private void releaseWindow() {
    Window held = window;
    window = null;
    if (held != null) {
      held.release();
    }
  }
}
