package io.millrace.spark.compat;

import java.time.Duration;
import org.apache.spark.SparkConf;
import org.apache.spark.util.Utils;

/**
 * Spark's settings by their keys. Spark expands variables in a value and trims it, which the plain
 * getters of {@link SparkConf} do not.
 */
public final class SparkSettings {
  private SparkSettings() {}

  public static String text(SparkConf conf, String key, String otherwise) {
    return conf.contains(key) ? conf.getWithSubstitution(key).get().trim() : otherwise;
  }

  public static boolean isOn(SparkConf conf, String key) {
    return Boolean.parseBoolean(text(conf, key, "false"));
  }

  /** How long Spark keeps an executor that sends no heartbeat. */
  public static Duration heartbeatTimeout(SparkConf conf) {
    String own = text(conf, "spark.storage.blockManagerHeartbeatTimeoutMs", "");
    return own.isEmpty()
        ? Duration.ofSeconds(Utils.timeStringAsSeconds(text(conf, "spark.network.timeout", "120s")))
        : Duration.ofMillis(Utils.timeStringAsMs(own));
  }
}
