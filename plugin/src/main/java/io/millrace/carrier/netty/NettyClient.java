package io.millrace.carrier.netty;

import io.millrace.carrier.Client;
import io.millrace.carrier.LoopContext;
import io.millrace.carrier.PeerWork;
import io.millrace.carrier.Requests;
import io.millrace.membership.Descriptor;
import io.millrace.memory.Payload;
import io.millrace.metrics.Counter;
import io.millrace.wire.Cause;
import io.millrace.wire.Decoder;
import io.millrace.wire.Encoder;
import io.millrace.wire.Limits;
import io.millrace.wire.Message;
import io.millrace.wire.Message.Failure;
import io.millrace.wire.MessageType;
import io.millrace.wire.ProtocolException;
import io.millrace.wire.RequestId;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.apache.spark.network.buffer.ManagedBuffer;
import org.apache.spark.network.buffer.NioManagedBuffer;
import org.apache.spark.network.client.ChunkReceivedCallback;
import org.apache.spark.network.client.TransportClient;
import org.apache.spark.network.protocol.OneWayMessage;
import org.apache.spark.network.protocol.StreamChunkId;
import org.apache.spark.network.server.TransportChannelHandler;
import org.jspecify.annotations.Nullable;

/** A connection to one server. A reply stays in the buffers that Netty has read it into. */
final class NettyClient implements Client {
  private final LoopContext context;
  private final Descriptor server;
  private final Requests requests;
  private final Listener listener;
  private final @Nullable ReceiveBuffers buffers;
  private final CompletableFuture<Channel> connected = new CompletableFuture<>();
  private boolean closed;

  NettyClient(
      LoopContext context,
      Descriptor server,
      Requests requests,
      Listener listener,
      @Nullable ReceiveBuffers buffers) {
    this.context = context;
    this.server = server;
    this.requests = requests;
    this.listener = listener;
    this.buffers = buffers;
  }

  /** Blocks until Spark's library has connected and authenticated, so it is not for the loop. */
  @SuppressWarnings("FutureReturnValueIgnored") // The listener hears of the closing.
  void connect(Callable<TransportClient> connector) {
    try {
      if (connected.isDone()) {
        return;
      }
      Channel channel = connector.call().getChannel();
      if (!connected.complete(channel)) {
        channel.close();
      }
      onLoop(listener::onOpen, () -> {});
      channel.closeFuture().addListener(unused -> onBroken("it was closed"));
    } catch (Throwable e) { // Uncaught, it would end the executor.
      onBroken(String.valueOf(e).lines().findFirst().orElse(""));
    }
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // A failure closes the channel.
  public void send(RequestId id, Message.Request request) {
    Channel channel = connected.join();
    ByteBuffer message = Encoder.encode(request);
    // It names the server that it is for, since another process may have that one's port by now.
    ByteBuffer body =
        ByteBuffer.allocate(NettySession.HEAD_BYTES + message.remaining())
            .putLong(id.pack())
            .putLong(server.incarnation())
            .put((byte) request.type().code())
            .put(message);
    TransportChannelHandler handler = channel.pipeline().get(TransportChannelHandler.class);
    if (handler != null) { // Or else it has closed, and the listener hears of that.
      handler
          .getResponseHandler()
          .addFetchRequest(new StreamChunkId(id.pack(), 0), new Awaited(id));
      // Not TransportClient.send, whose signature differs in Spark 4.3.
      channel
          .writeAndFlush(new OneWayMessage(new NioManagedBuffer(body.flip())))
          .addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
    }
  }

  /** TCP loses no request, and Spark's fetcher would ask the same disk over the same network. */
  @Override
  public boolean isWorthWaitingFor() {
    return true;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // TransportClient.close would wait for it.
  public void close(Failure why) {
    if (!closed) {
      closed = true;
      if (!connected.cancel(false)) {
        connected.join().close();
      }
      listener.onClosed(why);
    }
  }

  private void onBroken(String reason) {
    Failure why = new Failure(Cause.CONNECTION_LOST, "the connection was lost: " + reason);
    context.loop().execute(() -> close(why));
  }

  private void onLoop(PeerWork ifOpen, PeerWork ifClosed) {
    context
        .loop()
        .execute(() -> (closed ? ifClosed : ifOpen).runOr(this::close, context.metrics()));
  }

  private void onReply(RequestId id, Payload reply) throws ProtocolException {
    int type = reply.size() == 0 ? 0 : reply.take(1).get();
    if (type == MessageType.DATA.code()) {
      requests.onData(id, reply, Counter.NETTY_CARRIER_BYTES_RECEIVED);
      return;
    }
    try {
      // One byte past the limit is enough to be refused.
      ByteBuffer body = reply.take(Math.min(reply.size(), Limits.CONTROL_BYTES + 1));
      requests.onMessage(id, Decoder.read(MessageType.ofCode(type), body));
    } finally {
      reply.release();
    }
  }

  private final class Awaited implements ChunkReceivedCallback {
    private final RequestId id;

    Awaited(RequestId id) {
      this.id = id;
    }

    @Override
    public void onSuccess(int chunk, ManagedBuffer body) {
      try {
        if (buffers != null) {
          buffers.onReply(connected.join(), body.size());
        }
        // This keeps the buffers. nioByteBuffer() would copy them into one.
        ByteBuf bytes = (ByteBuf) body.convertToNetty();
        Payload reply = new Payload(List.of(bytes.nioBuffers()), bytes::release);
        onLoop(() -> onReply(id, reply), reply::release);
      } catch (IOException e) {
        onFailure(chunk, e);
      }
    }

    @Override
    public void onFailure(int chunk, Throwable cause) {
      onBroken(String.valueOf(cause.getMessage()));
    }
  }
}
