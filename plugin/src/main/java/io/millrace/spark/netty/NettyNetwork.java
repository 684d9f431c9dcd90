package io.millrace.spark.netty;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.config.Ports;
import io.millrace.config.Settings;
import io.millrace.rpc.RpcClient;
import io.millrace.rpc.RpcNetwork;
import io.millrace.rpc.RpcService;
import io.millrace.wire.Bytes;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.BindException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.spark.network.TransportContext;
import org.apache.spark.network.client.TransportClientBootstrap;
import org.apache.spark.network.client.TransportClientFactory;
import org.apache.spark.network.server.TransportServer;
import org.apache.spark.network.server.TransportServerBootstrap;

/**
 * A server and clients of Spark's network library, on a port of their own.
 *
 * <p>A request is a one-way message, which Spark's authentication guards. Its reply is a chunk,
 * since only that kind reaches the reader without a copy.
 */
public final class NettyNetwork implements RpcNetwork, AutoCloseable {
  /** Spark's library blocks while it connects, and for minutes where a firewall drops packets. */
  private static final int CONNECTING_THREADS = 32;

  private final NettyService service = new NettyService();
  private final ThreadPoolExecutor connecting =
      new ThreadPoolExecutor(
          CONNECTING_THREADS,
          CONNECTING_THREADS,
          5,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          new DefaultThreadFactory("millrace-connect", /* daemon= */ true));
  private final ReceiveBuffers buffers = new ReceiveBuffers();
  private final TransportContext context;
  private final TransportServer server;
  private final TransportClientFactory clients;
  private final String host;
  private final boolean encrypted;

  /**
   * Starts to listen.
   *
   * @param ports those allowed; if there are none, any free port
   * @throws IOException if it cannot listen
   */
  public NettyNetwork(NettySettings settings, String host, Optional<Ports> ports)
      throws IOException {
    this.host = host;
    this.encrypted = settings.encrypted();
    connecting.allowCoreThreadTimeOut(true);
    context = new TransportContext(settings.transport(), service);
    List<TransportServerBootstrap> onAccept = new ArrayList<>(settings.serverBootstraps());
    onAccept.add(0, new SendBuffers(settings.transport()));
    server = listenOnOneOf(ports, onAccept);
    List<TransportClientBootstrap> onConnect = new ArrayList<>(settings.clientBootstraps());
    onConnect.add(0, (client, channel) -> Reads.install(channel, encrypted));
    clients = context.createClientFactory(onConnect);
  }

  @Override
  public Bytes address() {
    return new Bytes((server.getPort() + " " + host).getBytes(UTF_8));
  }

  @Override
  public boolean sendsFiles() {
    return !encrypted;
  }

  @Override
  public void listen(RpcService requests) {
    service.passTo(requests);
  }

  @Override
  public RpcClient connect(Bytes address, RpcClient.Listener listener) {
    String[] words = new String(address.toArray(), UTF_8).split(" ", 2);
    // A cipher copies what arrives at once, so its buffers never pile up.
    NettyClient client = new NettyClient(listener, encrypted ? null : buffers);
    connecting.execute(
        () ->
            client.connect(
                () -> clients.createUnmanagedClient(words[1], Integer.parseInt(words[0]))));
    return client;
  }

  @Override
  public void close() {
    connecting.shutdownNow();
    clients.close();
    server.close();
    buffers.close();
    context.close();
  }

  private TransportServer listenOnOneOf(
      Optional<Ports> ports, List<TransportServerBootstrap> bootstraps) throws IOException {
    Exception last = new BindException("Address already in use");
    for (int port : ports.map(Ports::inTurn).orElse(List.of(0))) {
      try {
        // Look first, since each server that fails leaves threads behind for some seconds.
        if (Ports.isFree(port)) {
          return context.createServer(host, port, bootstraps);
        }
      } catch (Exception e) { // Netty throws checked ones too.
        last = e;
      }
    }
    context.close();
    String where =
        ports
            .map(range -> ", ports %s of %s".formatted(range, Settings.PORT_RANGE.key()))
            .orElse("");
    throw new IOException("It could not listen on %s%s: %s".formatted(host, where, last), last);
  }
}
