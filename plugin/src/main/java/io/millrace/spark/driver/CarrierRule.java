package io.millrace.spark.driver;

import io.millrace.config.Setting;
import io.millrace.config.Settings;
import io.millrace.connection.Carrier;
import io.millrace.spark.compat.SparkVersion;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;

/** The settings under which a carrier must not start. The strictest come first. */
public enum CarrierRule {
  OLD_FETCH_PROTOCOL(
      "spark.shuffle.useOldFetchProtocol",
      "its block names do not tell task attempts apart. Turn it off to use Millrace's reader."),
  /** Amazon EMR's. */
  INTERNODE_SSL("spark.ssl.internode.enabled", Why.VENDORS_TLS),
  /** Apache's Spark 3.5 has no such setting, but a vendor's may. */
  RPC_SSL_BEFORE_SPARK_4("spark.ssl.rpc.enabled", Why.VENDORS_TLS),
  RPC_SSL("spark.ssl.rpc.enabled", Why.NO_ENCRYPTION),
  NETWORK_CRYPTO("spark.network.crypto.enabled", Why.NO_ENCRYPTION),
  SASL_ENCRYPTION("spark.authenticate.enableSaslEncryption", Why.NO_ENCRYPTION),
  AUTHENTICATION("spark.authenticate", "UCX cannot keep strangers off its ports.");

  private interface Why {
    String VENDORS_TLS = "only this Spark's own fetcher can honour it.";
    String NO_ENCRYPTION = "UCX has no encryption.";
  }

  private final String key;
  private final String why;

  CarrierRule(String key, String why) {
    this.key = key;
    this.why = why;
  }

  /** Why that carrier is off, if it is. */
  public static Optional<String> against(Carrier carrier, SparkConf conf, Settings settings) {
    Optional<String> ruled =
        find(conf, settings)
            .filter(rule -> carrier == Carrier.UCX || rule.leavesAllToSpark())
            .map(CarrierRule::reason);
    if (ruled.isPresent() || carrier.isAllowedBy(settings)) {
      return ruled;
    }
    Setting<?> forcing =
        settings.get(Settings.FALLBACK_ENABLED) ? Settings.CARRIER : Settings.FALLBACK_ENABLED;
    return Optional.of("%s is %s.".formatted(forcing.key(), settings.get(forcing)));
  }

  /** The first rule that holds. */
  private static Optional<CarrierRule> find(SparkConf conf, Settings settings) {
    return Stream.of(values())
        .filter(rule -> conf.getBoolean(rule.key, false))
        .filter(rule -> rule != AUTHENTICATION || !settings.get(Settings.TRUSTED_NETWORK))
        .filter(rule -> rule != RPC_SSL_BEFORE_SPARK_4 || !SparkVersion.hasRpcSsl())
        .findFirst();
  }

  /** Whether Spark's fetcher is the right path, so that to take it is no fallback. */
  public static boolean usesVendorsTls(SparkConf conf, Settings settings) {
    return find(conf, settings).filter(CarrierRule::isVendorsTls).isPresent();
  }

  private boolean isVendorsTls() {
    return this == INTERNODE_SSL || this == RPC_SSL_BEFORE_SPARK_4;
  }

  /** It never advises less security. */
  public String reason() {
    return key + " is on, and " + why;
  }

  private boolean leavesAllToSpark() {
    return this == OLD_FETCH_PROTOCOL || isVendorsTls();
  }
}
