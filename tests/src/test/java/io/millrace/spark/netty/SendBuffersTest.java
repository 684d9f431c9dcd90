package io.millrace.spark.netty;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.testing.Netty;
import io.netty.channel.ChannelOption;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.spark.network.server.TransportServerBootstrap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SendBuffersTest {
  @Test
  void aReaderOnThisHostGetsAShortBuffer() throws Exception {
    // The kernel may cut it to net.core.wmem_max.
    assertThat(bufferOfAConnection(Map.of())).isBetween(200 << 10, 256 << 10);
  }

  @Test
  void theUsersOwnSizeHolds() throws Exception {
    assertThat(bufferOfAConnection(Map.of("spark.shuffle.io.sendBuffer", "32768")))
        .isEqualTo(32768);
  }

  /** No socket is opened to these. */
  @ParameterizedTest
  @CsvSource({
    "192.0.2.1, 192.0.2.1, true",
    "192.0.2.1, 127.0.0.6, true",
    "192.0.2.1, 192.0.2.2, false",
    "2001:db8::1, 2001:db8::1, true",
    "2001:db8::1, 2001:db8::2, false"
  })
  void otherHostsAreToldApart(String local, String remote, boolean same) {
    assertThat(
            SendBuffers.areOneHost(
                new InetSocketAddress(local, 1), new InetSocketAddress(remote, 2)))
        .isEqualTo(same);
  }

  private static int bufferOfAConnection(Map<String, String> settings) throws Exception {
    CompletableFuture<Integer> size = new CompletableFuture<>();
    TransportServerBootstrap look =
        (channel, handler) -> {
          size.complete(channel.config().getOption(ChannelOption.SO_SNDBUF));
          return handler;
        };
    NettySettings watched = new NettySettings(Netty.conf(settings), List.of(look), List.of());
    try (NettyNetwork network = new NettyNetwork(watched, "127.0.0.1", Optional.empty());
        Socket reader = new Socket()) {
      int port = Netty.portOf(network.address());
      reader.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
      return size.get(30, SECONDS);
    }
  }
}
