package io.millrace.spark.driver;

import io.millrace.carrier.CarrierKind;
import io.millrace.config.Settings;
import io.millrace.log.Loggers;
import io.millrace.loop.Clock;
import io.millrace.membership.Registry;
import io.millrace.rules.CarrierRules;
import io.millrace.rules.CopyRules;
import io.millrace.spark.compat.SparkSettings;
import io.millrace.spark.compat.SparkVersion;
import io.millrace.spark.compat.Startup;
import io.millrace.spark.history.SummaryWriter;
import io.millrace.spark.losses.Coordinator;
import io.millrace.spark.metrics.Metric;
import io.millrace.spark.metrics.MetricSource;
import io.millrace.spark.report.Ledger;
import io.millrace.spark.report.Report;
import io.millrace.spark.report.Summary;
import io.millrace.spark.ui.Tab;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.apache.spark.ExecutorAllocationClient;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkContext$;
import org.apache.spark.SparkEnv;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.scheduler.LiveListenerBus;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerApplicationEnd;
import org.apache.spark.scheduler.SparkListenerExecutorRemoved;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.shuffle.sort.SortShuffleManager;
import org.slf4j.Logger;
import scala.Option;

/** What the manager runs on the driver: the directory, and the ways to see what executors do. */
public final class DriverSide {
  private static final Logger LOG = Loggers.of(DriverSide.class);

  private final Startup startup = new Startup();
  private final Registry registry;
  private final Ledger ledger;
  private final Optional<Coordinator> copies;
  private final boolean hasMaster;
  private final boolean hasExecutors;
  private final boolean ucxOff;
  private boolean listening;
  private boolean started;

  /** {@code own} is what tasks have read in this process. */
  public DriverSide(SparkConf conf, Settings settings, Supplier<Report> own) {
    registry = new Registry(settings, Clock.SYSTEM);
    hasMaster = conf.contains("spark.master");
    Optional<Coordinator> coordinator =
        hasMaster && CopyRules.areAskedFor(settings)
            ? Optional.of(new Coordinator(conf, settings))
            : Optional.empty();
    copies = coordinator;
    ledger =
        new Ledger(
            registry,
            own,
            () -> coordinator.map(Coordinator::report),
            SparkSettings.heartbeatTimeout(conf));
    hasExecutors = !conf.get("spark.master", "local").matches("local(\\[.*)?");
    CarrierRules rules = SparkVersion.carrierRules(conf, settings);
    Optional<String> noUcx = rules.against(CarrierKind.UCX);
    ucxOff = noUcx.isPresent();
    if (hasExecutors && noUcx.isPresent()) {
      boolean healthy = rules.against(CarrierKind.NETTY).isEmpty() || rules.usesVendorsTls();
      BiConsumer<String, Object> log = healthy ? LOG::info : LOG::warn;
      log.accept("UCX is off: {}", noUcx.get());
    }
  }

  /** Starts as soon as Spark is up, so that executors are ready before the first shuffle. */
  public void startSoon(SortShuffleManager manager) {
    if (hasMaster) {
      startup.inBackground(() -> startup.awaitEnv(manager).ifPresent(this::startIn));
    }
  }

  /** Starts now, if it has not yet. */
  public synchronized void start(SparkContext context) {
    if (!hasMaster || started || startup.isStopped()) {
      return;
    }
    started = true;
    listen(context.env());
    copies.ifPresent(each -> each.start(context, registry));
    followRemovals(context);
    followTasks(context);
    MetricSource.register(context.env(), Metric.ofDriver(), ledger::overview);
    Tab.attach(context, ledger::overview);
  }

  public Optional<Coordinator> copies() {
    return copies;
  }

  public synchronized void stop() {
    if (started && !startup.isStopped()) {
      ledger.awaitSettled();
      LOG.info("{}", Summary.of(ledger.overview()));
    }
    if (!startup.isStopped()) {
      copies.ifPresent(Coordinator::stop);
    }
    startup.stop();
  }

  /** On the management queue, since the shared one drops events behind a slow listener. */
  private void followRemovals(SparkContext context) {
    context
        .listenerBus()
        .addToManagementQueue(
            new SparkListener() {
              private boolean ended;

              @Override
              public void onApplicationEnd(SparkListenerApplicationEnd end) {
                ended = true;
              }

              @Override
              public void onExecutorRemoved(SparkListenerExecutorRemoved removed) {
                if (!ended) {
                  ledger.addDeparture(removed.executorId(), Objects.toString(removed.reason(), ""));
                }
                remove(removed.executorId());
              }
            });
    if (context.schedulerBackend() instanceof ExecutorAllocationClient scheduler) {
      // Some may have gone before anybody listened. One that has spoken was registered before.
      Set<String> gone = registry.names();
      gone.addAll(ledger.names());
      SparkVersion.executorIds(scheduler).forEach(gone::remove);
      gone.forEach(this::remove);
    }
  }

  /** On the event logger's queue, so that a summary counts the tasks that stand before it. */
  private void followTasks(SparkContext context) {
    LiveListenerBus bus = context.listenerBus();
    SparkListener counter =
        new SparkListener() {
          @Override
          public void onTaskEnd(SparkListenerTaskEnd end) {
            if (end.taskMetrics() != null) {
              count(end.taskMetrics());
            }
          }
        };
    if (context.eventLogger().isEmpty()) {
      bus.addToStatusQueue(counter);
      return;
    }
    bus.addToEventLogQueue(counter);
    bus.addToEventLogQueue(
        new SummaryWriter(context.eventLogger().get(), ledger, context.isLocal(), ucxOff));
  }

  private void count(TaskMetrics task) {
    long read = task.shuffleReadMetrics().totalBytesRead();
    long written = task.shuffleWriteMetrics().bytesWritten();
    ledger.addSparksCount(read, written);
    if (hasExecutors && (read > 0 || written > 0)) {
      ledger.expectNews();
    }
  }

  private void remove(String executor) {
    registry.remove(executor);
    ledger.remove(executor);
  }

  private void startIn(SparkEnv env) {
    listen(env);
    try {
      startup
          .await(() -> active().filter(context -> env.equals(context.env())))
          .ifPresent(this::start);
    } catch (IllegalStateException e) {
      LOG.debug("The application ended as it began.", e);
    }
  }

  private static Optional<SparkContext> active() {
    Option<SparkContext> active = SparkContext$.MODULE$.getActive();
    return active.isDefined() ? Optional.of(active.get()) : Optional.empty();
  }

  private synchronized void listen(SparkEnv env) {
    if (hasExecutors && !listening && !startup.isStopped()) {
      listening = true;
      new DriverDirectory(registry, ledger).listen(env.rpcEnv());
    }
  }
}
