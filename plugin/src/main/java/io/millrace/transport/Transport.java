package io.millrace.transport;

import io.millrace.api.Internal;
import io.millrace.api.PublicApi;
import io.millrace.fetch.Appetite;
import io.millrace.fetch.Fetch;
import io.millrace.fetch.Fetcher;
import io.millrace.fetch.Pace;
import io.millrace.log.Loggers;
import io.millrace.membership.Descriptor;
import io.millrace.metrics.Metrics;
import io.millrace.wire.BlockId;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;

/** One peer of a Millrace application. It serves blocks to the others, and fetches theirs. */
@PublicApi
public final class Transport implements AutoCloseable {
  private static final Logger LOG = Loggers.of(Transport.class);

  private final RealPlatform platform;
  private final Node node;
  private final Fetcher fetcher;
  private final List<Descriptor> descriptors;
  private final Metrics metrics;
  private final Duration patience;
  private boolean closed;

  Transport(
      RealPlatform platform,
      Node node,
      Fetcher fetcher,
      List<Descriptor> descriptors,
      Metrics metrics,
      Duration patience) {
    this.platform = platform;
    this.node = node;
    this.fetcher = fetcher;
    this.descriptors = descriptors;
    this.metrics = metrics;
    this.patience = patience;
  }

  /** Starts to describe a peer. The name must be unique in its directory. */
  public static TransportBuilder builder(String name) {
    return new TransportBuilder(name);
  }

  /** Starts to fetch blocks from a peer, connecting if need be. An empty list only connects. */
  public Fetch fetch(String peer, List<BlockId> blocks) {
    return fetch(peer, blocks, new Appetite(Pace.FULL, 0));
  }

  @Internal
  public Fetch fetch(String peer, List<BlockId> blocks, Appetite appetite) {
    return fetcher.submit(peer, blocks, appetite);
  }

  /** Like {@link #fetch}, but brings only the first window until the handle is first polled. */
  public Fetch prefetch(String peer, List<BlockId> blocks) {
    return fetch(peer, blocks, new Appetite(Pace.PREFETCH, 0));
  }

  /** What others need to reach this peer. */
  public Descriptor descriptor() {
    return descriptors.get(0);
  }

  /** One for each carrier, UCX's first. */
  @Internal
  public List<Descriptor> descriptors() {
    return descriptors;
  }

  public Metrics metrics() {
    return metrics;
  }

  /**
   * What UCX really uses to reach the peers that this one has fetched from, such as "tcp/eth0".
   *
   * @throws IllegalStateException if the transport is closed
   */
  public Set<String> transports() {
    return state().transports();
  }

  /**
   * What each connection is doing now.
   *
   * @throws IllegalStateException if the transport is closed
   */
  @Internal
  public synchronized State state() {
    if (closed) {
      throw new IllegalStateException("The transport is closed.");
    }
    return node.state().orTimeout(patience.toMillis(), TimeUnit.MILLISECONDS).join();
  }

  /** Ends this peer's fetches, finishes the requests that it has accepted, and frees everything. */
  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    try {
      node.leave().orTimeout(patience.toMillis(), TimeUnit.MILLISECONDS).join();
    } catch (CompletionException e) {
      LOG.warn("Closing without a goodbye.", e);
    }
    platform.close();
  }
}
