package io.millrace.transport;

import io.millrace.config.Settings;
import io.millrace.connection.ConnectionManager;
import io.millrace.connection.Identity;
import io.millrace.connection.LoopContext;
import io.millrace.fetch.Fetcher;
import io.millrace.membership.Directory;
import io.millrace.membership.Heartbeat;
import io.millrace.membership.Phase;
import io.millrace.memory.Arena;
import io.millrace.metrics.Metrics;
import io.millrace.serve.BlockStore;
import io.millrace.serve.Server;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** One peer's server, fetcher and heartbeat, on a platform. No method blocks. */
final class Node {
  private final Platform platform;
  private final Heartbeat heartbeat;
  private final CompletableFuture<Server> server;
  private final CompletableFuture<ConnectionManager> connections;
  private final CompletableFuture<Fetcher> fetcher;

  Node(
      Platform platform,
      Identity self,
      Settings settings,
      Directory directory,
      BlockStore store,
      Metrics metrics) {
    this.platform = platform;
    this.heartbeat = new Heartbeat(directory, self.descriptor());
    LoopContext serving =
        new LoopContext(self, settings, platform.servingLoop(), platform.arena().serving(), metrics);
    LoopContext fetching =
        new LoopContext(self, settings, platform.fetchingLoop(), platform.arena().fetching(), metrics);
    server = serving.loop().call(() -> startServing(serving, store));
    connections =
        fetching.loop().call(() -> new ConnectionManager(fetching, platform.dialer(), directory));
    fetcher =
        connections.thenApplyAsync(manager -> new Fetcher(fetching, manager), fetching.loop());
  }

  /** Completes when the node serves, has said so, and can fetch. */
  CompletableFuture<Fetcher> started() {
    return server.thenCompose(unused -> fetcher);
  }

  CompletableFuture<State> state() {
    Arena arena = platform.arena();
    CompletableFuture<State> served =
        server.thenApplyAsync(
            s -> new State(0, arena.serving().windowsInUse(), List.of(), s.state()),
            platform.servingLoop());
    return served.thenCombineAsync(
        connections,
        (half, manager) ->
            new State(
                arena.fetching().windowsInUse(),
                half.servingWindowsInUse(),
                manager.state(),
                half.readers()),
        platform.fetchingLoop());
  }

  /** Ends the fetches, drains the server, and leaves the directory. */
  CompletableFuture<Void> leave() {
    CompletableFuture<Void> drained = new CompletableFuture<>();
    return started()
        .thenAccept(Fetcher::close)
        .thenCompose(unused -> server)
        .thenComposeAsync(
            serving -> {
              serving.drain(() -> drained.complete(null));
              heartbeat.enter(Phase.DRAINING);
              return drained;
            },
            platform.servingLoop())
        .thenRun(() -> heartbeat.enter(Phase.LEFT));
  }

  private Server startServing(LoopContext context, BlockStore store) {
    Server started = new Server(context, platform.port(), store, platform.lookups(), platform.reads());
    heartbeat.enter(Phase.READY);
    context.loop().repeat(Heartbeat.interval(context.settings()), heartbeat::beat);
    return started;
  }
}
