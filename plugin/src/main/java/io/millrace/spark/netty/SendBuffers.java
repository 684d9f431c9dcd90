package io.millrace.spark.netty;

import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import org.apache.spark.network.server.RpcHandler;
import org.apache.spark.network.server.TransportServerBootstrap;
import org.apache.spark.network.util.TransportConf;

/**
 * Keeps the send buffer short towards a reader on this host. Large replies keep the kernel's own
 * full, and BBR then takes the reader's pace for a link's, and holds each segment back by a timer.
 * A real link needs the long buffer, to cover its round trip.
 */
record SendBuffers(TransportConf settings) implements TransportServerBootstrap {
  private static final int ON_ONE_HOST = 256 * 1024;

  @Override
  public RpcHandler doBootstrap(Channel channel, RpcHandler handler) {
    if (settings.sendBuf() <= 0 && areOneHost(channel.localAddress(), channel.remoteAddress())) {
      channel.config().setOption(ChannelOption.SO_SNDBUF, ON_ONE_HOST);
    }
    return handler;
  }

  static boolean areOneHost(SocketAddress local, SocketAddress remote) {
    return local instanceof InetSocketAddress here
        && remote instanceof InetSocketAddress there
        && (there.getAddress().isLoopbackAddress() || there.getAddress().equals(here.getAddress()));
  }
}
