package io.millrace.transport;

import io.millrace.api.PublicApi;
import io.millrace.config.Settings;
import io.millrace.connection.Identity;
import io.millrace.connection.Secret;
import io.millrace.fetch.Fetcher;
import io.millrace.membership.Descriptor;
import io.millrace.membership.Directory;
import io.millrace.membership.StaticDirectory;
import io.millrace.memory.BufferKind;
import io.millrace.metrics.Metrics;
import io.millrace.serve.BlockStore;
import io.millrace.wire.Header;
import io.millrace.wire.Limits;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Describes a {@link Transport}, and starts it. */
@PublicApi
public final class TransportBuilder {
  private static final SecureRandom INCARNATIONS = new SecureRandom();

  private final String name;
  private String application = "millrace";
  private @Nullable InetAddress host;
  private Settings settings = Settings.defaults();
  private Directory directory = StaticDirectory.of(List.of());
  private BlockStore store = BlockStore.of(Map.of());
  private @Nullable Secret secret;
  private Metrics metrics = new Metrics();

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

  /**
   * Loads UCX, publishes the peer and starts to serve.
   *
   * @throws IOException if UCX or the directory is unusable, naming the cause and the cure
   */
  public Transport start() throws IOException {
    InetAddress address = host == null ? InetAddress.getLocalHost() : host;
    UcxPlatform platform = UcxPlatform.open(settings, address);
    Transport transport = null;
    try {
      transport = start(platform, address);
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

  private Transport start(UcxPlatform platform, InetAddress address)
      throws InterruptedException, ExecutionException, TimeoutException {
    Descriptor descriptor =
        new Descriptor(
            name,
            // Not getHostName, which may wait for DNS.
            new InetSocketAddress(address, 0).getHostString(),
            INCARNATIONS.nextLong(),
            Header.VERSION,
            Base64.getEncoder().encodeToString(platform.port().address().toArray()),
            platform.port().digest());
    // Long, because a start that fails is not tried again, and the directory may be in a pause.
    Duration patience = settings.get(Settings.TIMEOUT).multipliedBy(10);
    int number = directory.publish(descriptor).get(patience.toMillis(), TimeUnit.MILLISECONDS);
    Node node =
        new Node(
            platform,
            new Identity(application, descriptor, number, secret),
            settings,
            directory,
            store,
            metrics);
    Fetcher fetcher = node.started().get(patience.toMillis(), TimeUnit.MILLISECONDS);
    return new Transport(platform, node, fetcher, descriptor, metrics, patience);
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
