package io.millrace.transport;

import io.millrace.api.Internal;
import io.millrace.api.PublicApi;
import io.millrace.config.Settings;
import io.millrace.connection.Identity;
import io.millrace.connection.Secret;
import io.millrace.fabric.Ucx;
import io.millrace.fetch.Fetcher;
import io.millrace.log.Loggers;
import io.millrace.membership.Descriptor;
import io.millrace.membership.Directory;
import io.millrace.membership.StaticDirectory;
import io.millrace.memory.BufferKind;
import io.millrace.metrics.Metrics;
import io.millrace.rpc.RpcNetwork;
import io.millrace.serve.BlockStore;
import io.millrace.wire.Bytes;
import io.millrace.wire.Digest;
import io.millrace.wire.Header;
import io.millrace.wire.Limits;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/** Describes a {@link Transport}, and starts it. */
@PublicApi
public final class TransportBuilder {
  private static final Logger LOG = Loggers.of(TransportBuilder.class);
  private static final SecureRandom INCARNATIONS = new SecureRandom();

  private final String name;
  private String application = "millrace";
  private @Nullable InetAddress host;
  private Settings settings = Settings.defaults();
  private Directory directory = StaticDirectory.of(List.of());
  private BlockStore store = BlockStore.of(Map.of());
  private @Nullable Secret secret;
  private Metrics metrics = new Metrics();
  private @Nullable NettyCarrier netty;

  private Consumer<String> onUcxLost = reason -> LOG.warn("{}", reason);
  private boolean hasFallback;

  private record NettyCarrier(RpcNetwork network, Directory directory) {}

  TransportBuilder(String name) {
    this.name = checked("A peer's name", name);
  }

  /** Only peers of one application serve each other. */
  public TransportBuilder application(String application) {
    this.application = checked("An application's name", application);
    return this;
  }

  /** This host's own address, whose interface is UCX's default device. By default, its name's. */
  public TransportBuilder host(InetAddress host) {
    this.host = host;
    return this;
  }

  public TransportBuilder settings(Settings settings) {
    this.settings = settings;
    return this;
  }

  /** Where to publish this peer and to find the others. By default, nowhere. */
  public TransportBuilder directory(Directory directory) {
    this.directory = directory;
    return this;
  }

  /** The blocks to serve. By default, none. The caller closes the store, after the transport. */
  public TransportBuilder serve(BlockStore store) {
    this.store = store;
    return this;
  }

  /**
   * Where the buffers lie that blocks are served from and fetched into. By default, on the host.
   *
   * @throws UnsupportedOperationException for {@link BufferKind#DEVICE}
   */
  public TransportBuilder buffers(BufferKind kind) {
    return switch (kind) {
      case HOST -> this;
      case DEVICE ->
          throw new UnsupportedOperationException(
              "Millrace has no device buffers: it cannot serve from or fetch into a GPU's memory."
                  + " Use BufferKind.HOST, and copy each chunk to the device.");
    };
  }

  /** Makes both sides of each handshake prove this secret. */
  public TransportBuilder secret(byte[] secret) {
    this.secret = new Secret(secret);
    return this;
  }

  public TransportBuilder metrics(Metrics metrics) {
    this.metrics = metrics;
    return this;
  }

  /** Adds the Netty carrier. The caller closes the network, after the transport. */
  @Internal
  public TransportBuilder netty(RpcNetwork network, Directory itsDirectory) {
    this.netty = new NettyCarrier(network, itsDirectory);
    return this;
  }

  /** Who hears, once and on a loop, that UCX takes no more connections. */
  @Internal
  public TransportBuilder onUcxLost(Consumer<String> listener) {
    this.onUcxLost = listener;
    return this;
  }

  /** Says that the caller has another way to its blocks, so that a suspect is not waited for. */
  @Internal
  public TransportBuilder hasFallback(boolean has) {
    this.hasFallback = has;
    return this;
  }

  /**
   * Loads UCX, publishes the peer and starts to serve.
   *
   * @throws IOException if UCX or the directory is unusable, naming the cause and the cure
   */
  public Transport start() throws IOException {
    InetAddress address = address();
    UcxPlatform ucx = UcxPlatform.open(settings, address);
    Transport transport = startOn(ucx.platform(), ucx, address);
    ucx.watchPort(onUcxLost);
    return transport;
  }

  /** As {@link #start}, with the Netty carrier alone. */
  @Internal
  public Transport startWithoutUcx() throws IOException {
    InetAddress address = address();
    return startOn(RealPlatform.withoutUcx(settings), null, address);
  }

  private InetAddress address() throws IOException {
    return host == null ? InetAddress.getLocalHost() : host;
  }

  private Transport startOn(RealPlatform platform, @Nullable UcxPlatform ucx, InetAddress address)
      throws IOException {
    Transport transport = null;
    try {
      transport = join(platform, ucx, address);
      return transport;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while starting the transport.");
    } catch (ExecutionException | TimeoutException | IllegalArgumentException e) {
      throw new IOException("Peer %s could not join its directory: %s".formatted(name, e), e);
    } finally {
      if (transport == null) {
        platform.close();
      }
    }
  }

  private Transport join(RealPlatform platform, @Nullable UcxPlatform ucx, InetAddress address)
      throws InterruptedException, ExecutionException, TimeoutException {
    long incarnation = INCARNATIONS.nextLong();
    List<Attachment> carriers = new ArrayList<>();
    if (ucx != null) {
      Ucx.Workers workers = ucx.workers();
      Descriptor self = describe(address, incarnation, workers.port().address(), workers.digest());
      carriers.add(
          new Attachment.Ucx(
              publish(self, directory), directory, workers.port(), workers.dialer()));
    }
    if (netty != null) {
      Digest digest =
          new Digest(
              new TreeMap<>(
                  Map.of(
                      Settings.WINDOW_SIZE.key(),
                      settings.get(Settings.WINDOW_SIZE).toString(),
                      "sendfile",
                      Boolean.toString(netty.network().sendsFiles()))));
      Descriptor self = describe(address, incarnation, netty.network().address(), digest);
      carriers.add(
          new Attachment.Netty(
              publish(self, netty.directory()), netty.directory(), netty.network()));
    }
    Node node = new Node(platform, carriers, settings, store, metrics, hasFallback);
    Fetcher fetcher = node.started().get(patience().toMillis(), TimeUnit.MILLISECONDS);
    return new Transport(
        platform,
        node,
        fetcher,
        carriers.stream().map(each -> each.self().descriptor()).toList(),
        metrics,
        patience());
  }

  private Descriptor describe(
      InetAddress address, long incarnation, Bytes reachedAt, Digest digest) {
    return new Descriptor(
        name,
        // Not getHostName, which may wait for DNS.
        new InetSocketAddress(address, 0).getHostString(),
        incarnation,
        Header.VERSION,
        Base64.getEncoder().encodeToString(reachedAt.toArray()),
        digest);
  }

  private Identity publish(Descriptor self, Directory where)
      throws InterruptedException, ExecutionException, TimeoutException {
    int number = where.publish(self).get(patience().toMillis(), TimeUnit.MILLISECONDS);
    return new Identity(application, self, number, secret);
  }

  /** Long, because a start that fails is not tried again, and the directory may be in a pause. */
  private Duration patience() {
    return settings.get(Settings.TIMEOUT).multipliedBy(10);
  }

  private static String checked(String what, String text) {
    if (text.isEmpty() || text.length() > Limits.TEXT_CHARS) {
      throw new IllegalArgumentException(
          "%s must have from 1 to %d characters, not %d."
              .formatted(what, Limits.TEXT_CHARS, text.length()));
    }
    return text;
  }
}
