package io.millrace.carrier.netty;

import io.millrace.carrier.Carrier;
import io.millrace.carrier.CarrierKind;
import io.millrace.carrier.Client;
import io.millrace.carrier.LoopContext;
import io.millrace.carrier.Requests;
import io.millrace.carrier.Session;
import io.millrace.config.Ports;
import io.millrace.config.Settings;
import io.millrace.membership.Descriptor;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.BindException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.spark.network.TransportContext;
import org.apache.spark.network.client.TransportClientFactory;
import org.apache.spark.network.server.TransportServer;
import org.apache.spark.network.server.TransportServerBootstrap;

/**
 * A server and clients of Spark's network library, on a port of their own.
 *
 * <p>A request is a one-way message, which Spark's authentication guards. Its reply is a chunk,
 * since only that kind reaches the reader without a copy. docs/protocol.md has their layout.
 */
public final class NettyCarrier implements Carrier, AutoCloseable {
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
  private final boolean encrypted;

  /**
   * Starts to listen.
   *
   * @param ports those allowed; if there are none, any free port
   * @throws IOException if it cannot listen
   */
  public NettyCarrier(NettySettings settings, String host, Optional<Ports> ports)
      throws IOException {
    this.encrypted = settings.encrypted();
    connecting.allowCoreThreadTimeOut(true);
    context = new TransportContext(settings.transport(), service);
    server = listenOnOneOf(host, ports, settings.serverBootstraps());
    clients = context.createClientFactory(settings.clientBootstraps());
  }

  public int port() {
    return server.getPort();
  }

  @Override
  public CarrierKind kind() {
    return CarrierKind.NETTY;
  }

  @Override
  public boolean sendsFiles() {
    return !encrypted;
  }

  @Override
  public void serve(LoopContext serving, Session.Handler handler) {
    service.passTo(channel -> new NettySession(serving, channel, sendsFiles(), handler));
  }

  @Override
  public Client dial(
      LoopContext fetching, Descriptor peer, Requests requests, Client.Listener listener) {
    // A cipher copies what arrives at once, so its buffers never pile up.
    NettyClient client =
        new NettyClient(fetching, peer, requests, listener, encrypted ? null : buffers);
    connecting.execute(
        () -> client.connect(() -> clients.createUnmanagedClient(peer.host(), peer.nettyPort())));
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
      String host, Optional<Ports> ports, List<TransportServerBootstrap> bootstraps)
      throws IOException {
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
