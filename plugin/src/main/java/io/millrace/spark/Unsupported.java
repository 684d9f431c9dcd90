package io.millrace.spark;

import io.millrace.config.Settings;
import io.millrace.log.Loggers;
import io.millrace.spark.codec.FrameCodecs;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.apache.spark.shuffle.BaseShuffleHandle;
import org.apache.spark.shuffle.ShuffleReadMetricsReporter;
import org.apache.spark.shuffle.ShuffleReader;
import org.apache.spark.shuffle.ShuffleWriteMetricsReporter;
import org.apache.spark.shuffle.ShuffleWriter;
import scala.Tuple2;

/**
 * The manager on a Java or a Spark that Millrace does not run on. It is built for Java 8, where
 * {@link Settings} cannot be loaded. An instance fails each task that shuffles.
 */
final class Unsupported implements Additions {
  private static final String ENABLED = Settings.PREFIX + "enabled";
  private static final String FALLBACK = Settings.PREFIX + "fallback.enabled";

  private final String refusal;

  private Unsupported(String refusal) {
    this.refusal = refusal;
  }

  /** Leaves the application to Spark's own shuffle, unless the user has ruled that out. */
  static Additions standDown(String obstacle, SparkConf conf, boolean isDriver) {
    if (isOff(ENABLED, conf)) {
      return NONE;
    }
    if (isOff(FALLBACK, conf)) {
      String refusal = obstacle + " Set " + FALLBACK + "=true to run on Spark's own shuffle.";
      if (isDriver) {
        throw new UnsupportedOperationException(refusal);
      }
      // An executor that did not start would be replaced for ever, and the driver not told why.
      return new Unsupported(refusal);
    }
    if (isDriver) {
      // The executors get these settings, and may have a newer Java.
      spellings(ENABLED, conf).forEach(conf::remove);
      conf.set(ENABLED, "false");
    } else {
      FrameCodecs.nameIn(conf); // So that another executor's frames fail with the cause.
    }
    Loggers.of(UcxShuffleManager.class)
        .warn("{} This {} uses Spark's own shuffle.", obstacle, isDriver ? "job" : "executor");
    return NONE;
  }

  private static boolean isOff(String key, SparkConf conf) {
    return spellings(key, conf)
        .map(conf::get)
        .anyMatch(v -> v.matches("(?i)\\W*(false|no|off)\\W*"));
  }

  private static Stream<String> spellings(String key, SparkConf conf) {
    return Arrays.stream(conf.getAll()).map(Tuple2::_1).filter(k -> k.trim().equalsIgnoreCase(key));
  }

  @Override
  public <K, C> Optional<ShuffleReader<K, C>> reader(
      BaseShuffleHandle<K, Object, C> shuffle,
      int startMapIndex,
      int endMapIndex,
      int startPartition,
      int endPartition,
      TaskContext context,
      ShuffleReadMetricsReporter metrics) {
    throw new UnsupportedOperationException(refusal);
  }

  @Override
  public <K, V> Optional<ShuffleWriter<K, V>> writer(
      BaseShuffleHandle<Object, Object, Object> shuffle,
      long mapId,
      TaskContext context,
      ShuffleWriteMetricsReporter metrics) {
    throw new UnsupportedOperationException(refusal);
  }
}
