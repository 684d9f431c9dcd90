package io.millrace.transport;

import io.millrace.api.Internal;
import io.millrace.api.PublicApi;
import io.millrace.fetch.Fetch;
import io.millrace.fetch.Fetcher;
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

  private final Platform platform;
  private final Node node;
  private final Fetcher fetcher;
  private final Descriptor descriptor;
  private final Metrics metrics;
  private final Duration patience;
  private boolean closed;

  Transport(
      Platform platform,
      Node node,
      Fetcher fetcher,
      Descriptor descriptor,
      Metrics metrics,
      Duration patience) {
    this.platform = platform;
    this.node = node;
    this.fetcher = fetcher;
    this.descriptor = descriptor;
    this.metrics = metrics;
    this.patience = patience;
  }

  /** Starts to describe a peer. The name must be unique in its directory. */
  public static TransportBuilder builder(String name) {
    return new TransportBuilder(name);
  }

  /** Starts to fetch blocks from a peer, connecting if need be. An empty list only connects. */
  public Fetch fetch(String peer, List<BlockId> blocks) {
    return prefetch(peer, blocks).readAhead();
  }

  /** Like {@link #fetch}, but brings only the first window until the handle is first polled. */
  public Fetch prefetch(String peer, List<BlockId> blocks) {
    return prefetch(peer, blocks, /* estimate= */ 0, Long.MAX_VALUE);
  }

  @Internal
  public Fetch prefetch(String peer, List<BlockId> blocks, long estimate, long mostAhead) {
    return fetcher.prefetch(peer, blocks, estimate, mostAhead);
  }

  /** What others need to reach this peer. */
  public Descriptor descriptor() {
    return descriptor;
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
    platform.stop().run();
  }
}
