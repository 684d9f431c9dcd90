package io.millrace.testing;

import io.millrace.carrier.netty.NettyCarrier;
import io.millrace.carrier.netty.NettySettings;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.network.sasl.SecretKeyHolder;
import org.apache.spark.network.util.MapConfigProvider;
import org.apache.spark.network.util.TransportConf;

/** The Netty carrier's settings, with no more of Spark than its network library. */
public final class Netty {
  private Netty() {}

  /** Without authentication. */
  public static NettySettings plain() {
    return new NettySettings(conf(Map.of()), List.of(), List.of());
  }

  /** With authentication by a secret, and with these settings of Spark's. */
  public static NettySettings secured(String secret, Map<String, String> settings) {
    TransportConf conf = conf(settings);
    SecretKeyHolder holder =
        new SecretKeyHolder() {
          @Override
          public String getSaslUser(String application) {
            return "user";
          }

          @Override
          public String getSecretKey(String application) {
            return secret;
          }
        };
    return NettySettings.of(conf, "app", holder);
  }

  /** On loopback. */
  public static NettyCarrier carrier(NettySettings settings) throws IOException {
    return new NettyCarrier(settings, "127.0.0.1", Optional.empty());
  }

  /** These settings of Spark's, with one thread on each side. */
  public static TransportConf conf(Map<String, String> settings) {
    Map<String, String> all = new HashMap<>(settings);
    all.put("spark.shuffle.io.serverThreads", "1");
    all.put("spark.shuffle.io.clientThreads", "1");
    return new TransportConf("shuffle", new MapConfigProvider(all));
  }
}
