package io.millrace.connection;

import static java.util.Objects.requireNonNull;

import io.millrace.membership.Descriptor;
import io.millrace.memory.Payload;
import io.millrace.memory.Window;
import io.millrace.metrics.Counter;
import io.millrace.rpc.RpcClient;
import io.millrace.rpc.RpcNetwork;
import io.millrace.wire.Cause;
import io.millrace.wire.Decoder;
import io.millrace.wire.Limits;
import io.millrace.wire.Message;
import io.millrace.wire.Message.Failure;
import io.millrace.wire.MessageType;
import io.millrace.wire.ProtocolException;
import io.millrace.wire.RequestId;
import io.millrace.wire.RpcFormat;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A line of the Netty carrier. A reply stays in the network's buffers, and its request's window
 * only counts it against the pool.
 */
final class RpcLine implements Line, RpcClient.Listener {
  private final LoopContext context;
  private final long server;
  private final Requests requests;
  private final Line.Listener listener;
  private final RpcClient client;
  private boolean closed;

  RpcLine(
      LoopContext context,
      RpcNetwork network,
      Descriptor server,
      Requests requests,
      Line.Listener listener) {
    this.context = context;
    this.server = server.incarnation();
    this.requests = requests;
    this.listener = listener;
    this.client = network.connect(server.addressBytes(), this);
  }

  @Override
  public void send(RequestId id, Message.Request request) {
    guard(
        () ->
            client.ask(
                RpcFormat.request(server, request),
                reply -> context.loop().execute(() -> guard(() -> onReply(id, reply)))));
  }

  @Override
  public void close(Failure why) {
    if (!closed) {
      closed = true;
      client.close();
      listener.onClosed(why);
    }
  }

  @Override
  public void onUp() {
    context
        .loop()
        .execute(
            () -> {
              if (!closed) {
                listener.onOpen();
              }
            });
  }

  @Override
  public void onBroken(String reason) {
    Failure why = new Failure(Cause.CONNECTION_LOST, "the connection was lost: " + reason);
    context.loop().execute(() -> close(why));
  }

  private void onReply(RequestId id, Payload reply) throws ProtocolException {
    Window window = null;
    try {
      window = closed ? null : windowFor(id, reply);
    } finally {
      if (window == null) {
        reply.release();
      }
    }
    if (window != null) {
      requests.onData(id, reply.countedAs(window), Counter.NETTY_CARRIER_BYTES_RECEIVED);
    }
  }

  /** Null, with the request settled, unless the reply is data that is still wanted. */
  private @Nullable Window windowFor(RequestId id, Payload reply) throws ProtocolException {
    MessageType type = RpcFormat.readTag(reply);
    if (type != MessageType.DATA) {
      // One byte past the limit is enough to be refused.
      ByteBuffer body = reply.take(Math.min(reply.size(), Limits.CONTROL_BYTES + 1));
      requests.onMessage(id, Decoder.read(type, body));
      return null;
    }
    Window window = requireNonNull(requests.claim(id)).takeWindow(reply.size());
    if (window == null) {
      requests.drop(id);
    }
    return window;
  }

  private void guard(Step step) {
    step.runOr(this::close, context.metrics());
  }
}
