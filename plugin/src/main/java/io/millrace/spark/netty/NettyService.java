package io.millrace.spark.netty;

import io.millrace.rpc.RpcService;
import io.netty.channel.Channel;
import java.nio.ByteBuffer;
import org.apache.spark.network.client.RpcResponseCallback;
import org.apache.spark.network.client.TransportClient;
import org.apache.spark.network.protocol.StreamChunkId;
import org.apache.spark.network.server.OneForOneStreamManager;
import org.apache.spark.network.server.RpcHandler;
import org.apache.spark.network.server.StreamManager;
import org.jspecify.annotations.Nullable;

/** Passes on the requests that Spark's bootstraps have let through. It serves nothing else. */
final class NettyService extends RpcHandler {
  /** No stream is ever registered, so Spark's library refuses each request for one. */
  private final StreamManager noStreams = new OneForOneStreamManager();

  private volatile @Nullable RpcService service;

  private record Caller(Channel channel) implements RpcService.Caller {
    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The service hears of it by onGone.
    public void close() {
      channel.close();
    }

    @Override
    public String toString() {
      return String.valueOf(channel.remoteAddress());
    }
  }

  void passTo(RpcService requests) {
    service = requests;
  }

  @Override
  public void receive(TransportClient client, ByteBuffer message) {
    Caller caller = new Caller(client.getChannel());
    RpcService current = service;
    if (current == null || message.remaining() < Long.BYTES) {
      caller.close();
      return;
    }
    StreamChunkId id = new StreamChunkId(message.getLong(), 0);
    current.onRequest(caller, message, new NettyResponder(caller.channel(), id));
  }

  @Override
  public void receive(TransportClient client, ByteBuffer message, RpcResponseCallback callback) {
    callback.onFailure(new UnsupportedOperationException("This port serves Millrace's windows."));
  }

  @Override
  public void channelInactive(TransportClient client) {
    RpcService current = service;
    if (current != null) {
      current.onGone(new Caller(client.getChannel()));
    }
  }

  @Override
  public StreamManager getStreamManager() {
    return noStreams;
  }
}
