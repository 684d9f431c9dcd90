package io.millrace.carrier;

import io.millrace.memory.Payload;
import io.millrace.wire.Decoder;
import io.millrace.wire.Extent;
import io.millrace.wire.Message;
import io.millrace.wire.ProtocolException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A request that has not had its outcome. */
public final class PendingRequest {
  private final Message.Request request;
  private final long sentAt;
  private @Nullable Consumer<Reply> handler;
  private boolean answered;

  PendingRequest(Message.Request request, Consumer<Reply> handler, long sentAt) {
    this.request = request;
    this.handler = handler;
    this.sentAt = sentAt;
  }

  /** Gives up on the outcome. A reply that still comes is released. */
  public void revoke() {
    handler = null;
  }

  /** Whether it has had its outcome, or was revoked. */
  public boolean isSettled() {
    return handler == null;
  }

  /** Throws unless data of this length can be the answer. */
  public void checkLength(long length) throws ProtocolException {
    boolean expected =
        request instanceof Message.TransferRequest transfer
            ? length == transfer.bytes()
            : request.withWindow() && length > 0;
    if (!expected) {
      throw new ProtocolException(length + " bytes of data that do not answer the request");
    }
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

  /** Checks data against the request, and takes off the metadata that leads a first window. */
  Message.@Nullable MetadataResponse takeLead(Payload data) throws ProtocolException {
    checkLength(data.size());
    if (!(request instanceof Message.MetadataRequest first)) {
      return null;
    }
    Message.MetadataResponse lead = Decoder.readLead(data);
    // Each term is capped, so that lengths from the wire cannot overflow the sum.
    long described = 0;
    for (Extent extent : lead.extents()) {
      described += Math.max(0, Math.min(extent.length(), data.size()));
    }
    if (lead.extents().size() != first.size()
        || data.size() > Math.min(described, first.firstBytes())) {
      throw new ProtocolException("a first window that does not answer the request");
    }
    return lead;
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
}
