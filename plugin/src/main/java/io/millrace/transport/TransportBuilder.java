package io.millrace.transport;

import io.millrace.api.Internal;
import io.millrace.api.PublicApi;
import io.millrace.carrier.Carrier;
import io.millrace.carrier.Patience;
import io.millrace.carrier.ucx.Identity;
import io.millrace.carrier.ucx.Secret;
import io.millrace.carrier.ucx.Ucx;
import io.millrace.carrier.ucx.UcxCarrier;
import io.millrace.config.Settings;
import io.millrace.fetch.Fetcher;
import io.millrace.log.Loggers;
import io.millrace.membership.Descriptor;
import io.millrace.membership.Directory;
import io.millrace.membership.StaticDirectory;
import io.millrace.memory.Arena;
import io.millrace.memory.BufferKind;
import io.millrace.metrics.Metrics;
import io.millrace.serve.BlockStore;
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
import java.util.SortedMap;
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
  private @Nullable Carrier netty;
  private int nettyPort;
  private Consumer<String> onUcxLost = reason -> LOG.warn("{}", reason);
  private @Nullable Patience patience;

  TransportBuilder(String name) {
    this.name = checked("A peer's name", name);
  }

  /** Only peers of one application serve each other. */
  public TransportBuilder application(String application) {
    this.application = checked("An application's name", application);
    return this;
  }

  /** This host's own address, on which UCX listens. By default, its name's. */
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

  /** Adds the Netty carrier. The caller closes it, after the transport. */
  @Internal
  public TransportBuilder netty(Carrier carrier, int port) {
    this.netty = carrier;
    this.nettyPort = port;
    return this;
  }

  /** Who hears, once and on a loop, that UCX takes no more connections. */
  @Internal
  public TransportBuilder onUcxLost(Consumer<String> listener) {
    this.onUcxLost = listener;
    return this;
  }

  @Internal
  public TransportBuilder patience(Patience patience) {
    this.patience = patience;
    return this;
  }

  /**
   * Loads UCX, publishes the peer and starts to serve.
   *
   * @throws IOException if UCX or the directory is unusable, naming the cause and the cure
   */
  public Transport start() throws IOException {
    return startWithUcx(/* mayUseTcp= */ true);
  }

  /** As {@link #start}. Unless it may use TCP, UCX runs on RDMA alone or does not start. */
  @Internal
  public Transport startWithUcx(boolean mayUseTcp) throws IOException {
    // First, so that a host without UCX allocates nothing.
    Ucx.get().load(settings.get(Settings.HOME));
    Arena arena =
        new Arena(
            Platform.allocate(settings.get(Settings.MEMORY)),
            settings.get(Settings.WINDOW_SIZE).intValue(),
            Limits.CONTROL_BYTES);
    Ucx.Workers workers = Ucx.get().open(settings, address(), mayUseTcp, arena);
    return startOn(Platform.withUcx(settings, arena, workers), workers);
  }

  /** As {@link #start}, with the Netty carrier alone. */
  @Internal
  public Transport startWithoutUcx() throws IOException {
    return startOn(Platform.withoutUcx(settings), null);
  }

  private InetAddress address() throws IOException {
    InetAddress own = host == null ? InetAddress.getLocalHost() : host;
    // Debian resolves the host's name to 127.0.1.1, on which UCX cannot listen.
    return host == null && own.isLoopbackAddress() ? InetAddress.getLoopbackAddress() : own;
  }

  private Transport startOn(Platform platform, Ucx.@Nullable Workers ucx) throws IOException {
    Transport transport = null;
    try {
      transport = join(platform, describe(ucx), ucx);
      return transport;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while starting the transport.");
    } catch (ExecutionException | TimeoutException | IllegalArgumentException e) {
      throw new IOException("Peer %s could not join its directory: %s".formatted(name, e), e);
    } finally {
      if (transport == null) {
        platform.stop().run();
      }
    }
  }

  private Transport join(Platform platform, Descriptor self, Ucx.@Nullable Workers ucx)
      throws InterruptedException, ExecutionException, TimeoutException {
    int number = directory.publish(self).get(startLimit().toMillis(), TimeUnit.MILLISECONDS);
    List<Carrier> carriers = new ArrayList<>();
    if (ucx != null) {
      Consumer<String> onLost =
          reason -> {
            var unused = directory.publish(self.withoutUcx());
            onUcxLost.accept(reason);
          };
      Identity identity = new Identity(application, number, secret);
      carriers.add(new UcxCarrier(identity, platform.arena(), ucx.port(), ucx.dialer(), onLost));
    }
    if (netty != null) {
      carriers.add(netty);
    }
    Patience forPeers = patience == null ? Patience.of(settings) : patience;
    Node node = new Node(platform, self, directory, carriers, settings, store, metrics, forPeers);
    Fetcher fetcher = node.started().get(startLimit().toMillis(), TimeUnit.MILLISECONDS);
    return new Transport(platform, node, fetcher, self, metrics, startLimit());
  }

  private Descriptor describe(Ucx.@Nullable Workers ucx) throws IOException {
    SortedMap<String, String> digest =
        new TreeMap<>(ucx == null ? Map.of() : ucx.digest().entries());
    digest.put(Settings.WINDOW_SIZE.key(), settings.get(Settings.WINDOW_SIZE).toString());
    return new Descriptor(
        name,
        // Not getHostName, which may wait for DNS.
        new InetSocketAddress(address(), 0).getHostString(),
        INCARNATIONS.nextLong(),
        Header.VERSION,
        ucx == null ? "" : Base64.getEncoder().encodeToString(ucx.port().address().toArray()),
        new Digest(digest),
        nettyPort);
  }

  /** Long, because a start that fails is not tried again, and the directory may be in a pause. */
  private Duration startLimit() {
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
