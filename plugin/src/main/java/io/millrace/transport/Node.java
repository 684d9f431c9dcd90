package io.millrace.transport;

import io.millrace.carrier.Carrier;
import io.millrace.carrier.Connections;
import io.millrace.carrier.LoopContext;
import io.millrace.carrier.Patience;
import io.millrace.config.Settings;
import io.millrace.fetch.Fetcher;
import io.millrace.membership.Descriptor;
import io.millrace.membership.Directory;
import io.millrace.membership.DirectoryCache;
import io.millrace.membership.Heartbeat;
import io.millrace.membership.Phase;
import io.millrace.memory.Arena;
import io.millrace.memory.WindowPool;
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
  private final CompletableFuture<Fetcher> fetcher;

  /** {@code self} is published already. UCX, if it is among the carriers, comes first. */
  Node(
      Platform platform,
      Descriptor self,
      Directory directory,
      List<Carrier> carriers,
      Settings settings,
      BlockStore store,
      Metrics metrics,
      Patience patience) {
    this.platform = platform;
    this.heartbeat = new Heartbeat(directory, self);
    LoopContext serving = new LoopContext(self, settings, platform.servingLoop(), metrics);
    LoopContext fetching = new LoopContext(self, settings, platform.fetchingLoop(), metrics);
    server = serving.loop().call(() -> startServing(serving, carriers, store));
    fetcher = fetching.loop().call(() -> startFetching(fetching, carriers, directory, patience));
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
        fetcher,
        (half, fetches) ->
            new State(
                // UCX may keep a window after its fetch has ended.
                Math.max(fetches.windowsHeld(), arena.fetching().windowsInUse()),
                half.servingWindowsInUse(),
                fetches.state(),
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

  private Server startServing(LoopContext context, List<Carrier> carriers, BlockStore store) {
    WindowPool windows = platform.arena().serving().data();
    Server started = new Server(context, store, windows, platform.lookups(), platform.reads());
    carriers.forEach(each -> each.serve(context, started));
    heartbeat.enter(Phase.READY);
    context.loop().repeat(Heartbeat.interval(context.settings()), heartbeat::beat);
    return started;
  }

  private Fetcher startFetching(
      LoopContext context, List<Carrier> carriers, Directory directory, Patience patience) {
    DirectoryCache cache = new DirectoryCache(directory, context.loop());
    WindowPool served = platform.arena().serving().data();
    // Half of the memory, of which serving has a third. UCX needs the rest to receive into.
    return new Fetcher(
        context,
        carriers.stream().map(each -> new Connections(context, each, cache, patience)).toList(),
        served.windowSize(),
        3L * served.capacity() * served.windowSize() / 2);
  }
}
