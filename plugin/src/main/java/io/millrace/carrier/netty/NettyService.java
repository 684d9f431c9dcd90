package io.millrace.carrier.netty;

import io.netty.channel.Channel;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.spark.network.client.RpcResponseCallback;
import org.apache.spark.network.client.TransportClient;
import org.apache.spark.network.server.OneForOneStreamManager;
import org.apache.spark.network.server.RpcHandler;
import org.apache.spark.network.server.StreamManager;
import org.jspecify.annotations.Nullable;

/** Passes on the requests that Spark's bootstraps have let through. It serves nothing else. */
final class NettyService extends RpcHandler {
  /** No stream is ever registered, so Spark's library refuses each request for one. */
  private final StreamManager noStreams = new OneForOneStreamManager();

  private final Map<Channel, NettySession> sessions = new ConcurrentHashMap<>();
  private volatile @Nullable Function<Channel, NettySession> opener;

  void passTo(Function<Channel, NettySession> sessionOpener) {
    opener = sessionOpener;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The reader hears of it.
  public void receive(TransportClient client, ByteBuffer message) {
    Function<Channel, NettySession> current = opener;
    if (current == null || !client.isActive()) {
      client.getChannel().close();
    } else {
      sessions.computeIfAbsent(client.getChannel(), current).onRequest(message);
    }
  }

  @Override
  public void receive(TransportClient client, ByteBuffer message, RpcResponseCallback callback) {
    callback.onFailure(new UnsupportedOperationException("This port serves Millrace's windows."));
  }

  @Override
  public void channelInactive(TransportClient client) {
    NettySession session = sessions.remove(client.getChannel());
    if (session != null) {
      session.onGone();
    }
  }

  @Override
  public StreamManager getStreamManager() {
    return noStreams;
  }
}
