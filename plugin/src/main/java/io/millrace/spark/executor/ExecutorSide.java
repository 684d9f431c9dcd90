package io.millrace.spark.executor;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.config.Settings;
import io.millrace.log.Loggers;
import io.millrace.metrics.Metrics;
import io.millrace.spark.compat.Startup;
import io.millrace.spark.compat.Unchecked;
import io.millrace.spark.driver.DriverClient;
import io.millrace.spark.driver.NettyRule;
import io.millrace.spark.metrics.Metric;
import io.millrace.spark.metrics.MetricSource;
import io.millrace.spark.report.Overview;
import io.millrace.spark.report.Report;
import io.millrace.spark.report.Usage;
import io.millrace.transport.State;
import io.millrace.transport.Transport;
import io.millrace.transport.TransportBuilder;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.SparkException;
import org.apache.spark.shuffle.IndexShuffleBlockResolver;
import org.apache.spark.shuffle.sort.SortShuffleManager;
import org.apache.spark.storage.BlockManagerId;
import org.slf4j.Logger;

/** What the manager runs where tasks run. In local mode that is the driver, and it has no UCX. */
public final class ExecutorSide {
  private static final Logger LOG = Loggers.of(ExecutorSide.class);

  private final SparkConf conf;
  private final Settings settings;
  private final HostFiles files;
  private final Metrics metrics = new Metrics();
  private final PeerWarnings warnings = new PeerWarnings();
  private final Startup startup = new Startup();
  private final CompletableFuture<Network> network = new CompletableFuture<>();
  private final Reporter reporter = new Reporter(metrics, this::state);
  private volatile boolean starting;

  public ExecutorSide(SparkConf conf, Settings settings, IndexShuffleBlockResolver resolver) {
    this.conf = conf;
    this.settings = settings;
    this.files = new HostFiles(resolver, settings);
  }

  /** Does not wait for a task: blocks may migrate to an executor that never runs one. */
  public void startSoon(SortShuffleManager manager) {
    starting = true;
    NettyRule.find(conf, settings)
        .ifPresent(rule -> network.complete(new Network.NettyOnly(rule.reason())));
    startup.inBackground(
        () -> {
          try {
            startup.awaitEnv(manager).ifPresent(this::start);
          } catch (Throwable e) { // Uncaught, it would end the executor.
            giveUp(e, reason -> {});
          }
          network.complete(new Network.NettyOnly("The driver's directory never answered."));
        });
  }

  /** Completes when UCX has started, or has failed to. */
  public CompletableFuture<Network> network() {
    return starting
        ? network
        : CompletableFuture.completedFuture(new Network.NettyOnly("The driver runs no UCX."));
  }

  public Optional<State> state() {
    return !startup.isStopped() && network.isDone() && network.join() instanceof Network.Ucx ucx
        ? Optional.of(ucx.transport().state())
        : Optional.empty();
  }

  /** Throws, with the reason, unless Spark's own path may be used. */
  public void requireFallback(String reason) {
    if (!settings.get(Settings.FALLBACK_ENABLED)) {
      throw Unchecked.raise(
          new SparkException(
              "UCX cannot serve, and %s is false. %s"
                  .formatted(Settings.FALLBACK_ENABLED.key(), reason)));
    }
  }

  /** Adds what one reader did to this executor's counters, and to the driver's sum. */
  public void report(Usage usage) {
    reporter.add(usage);
  }

  /** All that this process has done so far. */
  public Report report() {
    return reporter.report();
  }

  public Settings settings() {
    return settings;
  }

  public HostFiles files() {
    return files;
  }

  public Metrics metrics() {
    return metrics;
  }

  public PeerWarnings warnings() {
    return warnings;
  }

  public void stop() {
    startup.stop();
    reporter.stop();
    network.complete(new Network.NettyOnly("The executor is stopping."));
    if (network.join() instanceof Network.Ucx ucx) {
      ucx.transport().close();
    }
    files.close();
  }

  private void start(SparkEnv env) {
    Optional<BlockManagerId> self =
        startup.await(() -> Optional.ofNullable(env.blockManager().blockManagerId()));
    Optional<DriverClient> client = startup.await(() -> DriverClient.connect(env));
    if (self.isEmpty() || client.isEmpty()) {
      return;
    }
    try {
      reporter.start(report -> client.get().report(self.get(), report));
      if (!network.isDone()) {
        startTransport(env, self.get(), client.get());
      }
    } catch (Throwable e) {
      giveUp(e, reason -> client.get().publishWithoutUcx(env.executorId(), reason));
    }
    MetricSource.register(env, Metric.ofExecutor(), () -> new Overview(report(), List.of()));
  }

  private void startTransport(SparkEnv env, BlockManagerId self, DriverClient client)
      throws IOException {
    TransportBuilder builder =
        Transport.builder(self.executorId())
            .application(conf.getAppId())
            .host(InetAddress.getByName(self.host()))
            .settings(settings)
            .directory(client)
            .serve(files.own())
            .metrics(metrics);
    if (env.securityManager().isAuthenticationEnabled()) {
      builder.secret(env.securityManager().getSecretKey().getBytes(UTF_8));
    }
    Transport transport = builder.start();
    if (network.complete(new Network.Ucx(transport, client))) {
      LOG.info("Executor {} serves shuffle blocks over UCX.", self.executorId());
    } else {
      transport.close(); // The executor stopped meanwhile.
    }
  }

  /** Sends this executor's readers to Netty, and through {@code publish} those of the others. */
  private void giveUp(Throwable cause, Consumer<String> publish) {
    String reason =
        cause instanceof IOException ? String.valueOf(cause.getMessage()) : cause.toString();
    LOG.debug("UCX did not start.", cause);
    if (network.complete(new Network.NettyOnly(reason))) {
      LOG.warn("Executor {} cannot use UCX: {}", conf.get("spark.executor.id", "?"), reason);
      publish.accept(reason);
    }
  }
}
