package io.millrace.spark.netty;

import io.millrace.memory.Payload;
import io.millrace.rpc.RpcClient;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.spark.network.buffer.ManagedBuffer;
import org.apache.spark.network.buffer.NioManagedBuffer;
import org.apache.spark.network.client.ChunkReceivedCallback;
import org.apache.spark.network.client.TransportClient;
import org.apache.spark.network.protocol.OneWayMessage;
import org.apache.spark.network.protocol.StreamChunkId;
import org.apache.spark.network.server.TransportChannelHandler;
import org.jspecify.annotations.Nullable;

/** A connection to one server. One thread asks, and Netty's answer. */
final class NettyClient implements RpcClient {
  private final Listener listener;
  private final @Nullable ReceiveBuffers buffers;
  private final CompletableFuture<TransportClient> connected = new CompletableFuture<>();
  private long lastRequest;

  NettyClient(Listener listener, @Nullable ReceiveBuffers buffers) {
    this.buffers = buffers;
    this.listener = listener;
  }

  /** Blocks until Spark's library has connected and authenticated. */
  @SuppressWarnings("FutureReturnValueIgnored") // The listener hears of the closing.
  void connect(Callable<TransportClient> connector) {
    try {
      if (connected.isDone()) {
        return;
      }
      TransportClient client = connector.call();
      Channel channel = client.getChannel();
      if (connected.complete(client)) {
        listener.onUp();
      } else {
        channel.close();
      }
      channel.closeFuture().addListener(unused -> listener.onBroken("it was closed"));
    } catch (Throwable e) { // Uncaught, it would end the executor.
      listener.onBroken(String.valueOf(e).lines().findFirst().orElse(""));
    }
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // A failure closes the channel.
  public void ask(ByteBuffer request, Consumer<Payload> onReply) {
    TransportClient client = connected.join();
    TransportChannelHandler handler =
        client.getChannel().pipeline().get(TransportChannelHandler.class);
    if (handler == null) {
      return; // It has closed, and the listener hears of that.
    }
    long id = ++lastRequest;
    handler.getResponseHandler().addFetchRequest(new StreamChunkId(id, 0), new Awaited(onReply));
    ByteBuffer body =
        ByteBuffer.allocate(Long.BYTES + request.remaining()).putLong(id).put(request).flip();
    // Not TransportClient.send, whose signature differs in Spark 4.3.
    client
        .getChannel()
        .writeAndFlush(new OneWayMessage(new NioManagedBuffer(body)))
        .addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // TransportClient.close would wait for it.
  public void close() {
    if (!connected.cancel(false)) {
      connected.join().getChannel().close();
    }
  }

  private final class Awaited implements ChunkReceivedCallback {
    private final Consumer<Payload> onReply;

    Awaited(Consumer<Payload> onReply) {
      this.onReply = onReply;
    }

    @Override
    public void onSuccess(int chunk, ManagedBuffer body) {
      try {
        Channel channel = connected.join().getChannel();
        Reads.onReply(channel);
        if (buffers != null) {
          buffers.onReply(channel, body.size());
        }
        // This keeps the buffers. nioByteBuffer() would copy them into one.
        ByteBuf bytes = (ByteBuf) body.convertToNetty();
        onReply.accept(new Payload(List.of(bytes.nioBuffers()), bytes::release));
      } catch (IOException e) {
        onFailure(chunk, e);
      }
    }

    @Override
    public void onFailure(int chunk, Throwable cause) {
      listener.onBroken(String.valueOf(cause.getMessage()));
    }
  }
}
