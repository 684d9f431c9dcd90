package io.millrace.spark.driver;

import io.millrace.config.Settings;
import io.millrace.loop.Clock;
import io.millrace.membership.Registry;
import io.millrace.spark.compat.Startup;
import java.util.Optional;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkContext$;
import org.apache.spark.SparkEnv;
import org.apache.spark.rpc.RpcEnv;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerExecutorRemoved;
import org.apache.spark.shuffle.sort.SortShuffleManager;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Option;

/** What the manager runs on the driver: the directory, and the sum of what executors read. */
public final class DriverSide {
  private static final Logger LOG = LoggerFactory.getLogger(DriverSide.class);

  private final Startup startup = new Startup();
  private final Usage usage = new Usage();
  private final Registry registry;
  private final boolean hasExecutors;
  private boolean listening;
  private boolean following;

  public DriverSide(SparkConf conf, Settings settings) {
    registry = new Registry(settings, Clock.SYSTEM);
    hasExecutors = !conf.get("spark.master", "local").matches("local(\\[.*)?");
    if (hasExecutors) {
      NettyRule.find(conf, settings).ifPresent(rule -> LOG.warn("UCX is off: {}", rule.reason()));
    }
  }

  /** Starts as soon as Spark is up, so that executors are ready before the first shuffle. */
  public void startSoon(SortShuffleManager manager) {
    if (hasExecutors) {
      startup.inBackground(() -> startup.awaitEnv(manager).ifPresent(this::startIn));
    }
  }

  /** Starts now, if it has not yet. */
  public synchronized void start(SparkContext context) {
    if (!hasExecutors || following || startup.isStopped()) {
      return;
    }
    listen(context.env());
    following = true;
    context.addSparkListener(
        new SparkListener() {
          @Override
          public void onExecutorRemoved(SparkListenerExecutorRemoved removed) {
            registry.remove(removed.executorId());
          }
        });
  }

  public synchronized void stop() {
    startup.stop();
    if (listening) {
      LOG.info("Shuffle bytes read: {}.", usage);
    }
  }

  private void startIn(SparkEnv env) {
    listen(env);
    startup
        .await(() -> active().filter(context -> env.equals(context.env())))
        .ifPresent(this::start);
  }

  private static Optional<SparkContext> active() {
    Option<SparkContext> active = SparkContext$.MODULE$.getActive();
    return active.isDefined() ? Optional.of(active.get()) : Optional.empty();
  }

  private synchronized void listen(SparkEnv env) {
    if (!listening && !startup.isStopped()) {
      listening = true;
      RpcEnv rpc = env.rpcEnv();
      rpc.setupEndpoint(DriverEndpoint.NAME, new DriverEndpoint(rpc, registry, usage));
    }
  }
}
