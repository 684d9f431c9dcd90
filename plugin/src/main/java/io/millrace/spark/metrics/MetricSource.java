package io.millrace.spark.metrics;

import com.codahale.metrics.CachedGauge;
import com.codahale.metrics.Counter;
import com.codahale.metrics.Gauge;
import com.codahale.metrics.MetricRegistry;
import io.millrace.log.Loggers;
import io.millrace.spark.report.Overview;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.spark.SparkEnv;
import org.apache.spark.metrics.source.Source;
import org.slf4j.Logger;

/** The source "millrace" of Spark's metrics system. Its names are fixed, whatever the executors. */
public final class MetricSource implements Source {
  private static final Logger LOG = Loggers.of(MetricSource.class);

  /** A sink reads the metrics one by one, and should cost one sum, not one for each. */
  private static final long CACHE_MILLIS = 200;

  private final MetricRegistry registry = new MetricRegistry();

  private MetricSource(List<Metric> table, Supplier<Overview> overview) {
    Gauge<Overview> cached =
        new CachedGauge<>(CACHE_MILLIS, TimeUnit.MILLISECONDS) {
          @Override
          protected Overview loadValue() {
            return overview.get();
          }
        };
    for (Metric metric : table) {
      LongSupplier value = () -> metric.value().applyAsLong(cached.getValue());
      registry.register(
          metric.name(),
          switch (metric.kind()) {
            case COUNTER -> counter(value);
            case GAUGE -> (Gauge<Long>) value::getAsLong;
          });
    }
  }

  /** Call it once the application has its id, which Spark puts in each name. It never throws. */
  public static void register(SparkEnv env, List<Metric> table, Supplier<Overview> overview) {
    try {
      env.metricsSystem().registerSource(new MetricSource(table, overview));
    } catch (RuntimeException | LinkageError e) {
      LOG.warn("Spark's metrics system will not show Millrace. Shuffles are not affected.", e);
    }
  }

  @Override
  public String sourceName() {
    return "millrace";
  }

  @Override
  public MetricRegistry metricRegistry() {
    return registry;
  }

  private static Counter counter(LongSupplier value) {
    return new Counter() {
      @Override
      public long getCount() {
        return value.getAsLong();
      }
    };
  }
}
