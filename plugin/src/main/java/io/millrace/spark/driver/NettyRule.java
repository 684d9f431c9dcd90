package io.millrace.spark.driver;

import io.millrace.config.Settings;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;

/** The settings of Spark under which UCX must not start. */
public enum NettyRule {
  NETWORK_CRYPTO("spark.network.crypto.enabled", Cures.NO_ENCRYPTION),
  SASL_ENCRYPTION("spark.authenticate.enableSaslEncryption", Cures.NO_ENCRYPTION),
  RPC_SSL("spark.ssl.rpc.enabled", Cures.NO_ENCRYPTION),
  AUTHENTICATION(
      "spark.authenticate",
      "UCX cannot keep strangers off its ports. If only trusted hosts can reach the executors, set "
          + Settings.TRUSTED_NETWORK.key()
          + "=true."),
  OLD_FETCH_PROTOCOL(
      "spark.shuffle.useOldFetchProtocol",
      "its block names do not tell task attempts apart. Turn it off to use UCX.");

  private interface Cures {
    String NO_ENCRYPTION =
        "UCX has no encryption. Turn it off to use UCX; spark.io.encryption.enabled encrypts the"
            + " blocks themselves, and works with UCX.";
  }

  private final String key;
  private final String why;

  NettyRule(String key, String why) {
    this.key = key;
    this.why = why;
  }

  /** The first rule that holds. */
  public static Optional<NettyRule> find(SparkConf conf, Settings settings) {
    return Stream.of(values())
        .filter(rule -> conf.getBoolean(rule.key, false))
        .filter(rule -> rule != AUTHENTICATION || !settings.get(Settings.TRUSTED_NETWORK))
        .findFirst();
  }

  /** The cause and the cure. */
  public String reason() {
    return key + " is on, and " + why;
  }
}
