package io.millrace.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.membership.Descriptor;
import io.millrace.spark.netty.NettySettings;
import io.millrace.wire.Bytes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.network.crypto.AuthClientBootstrap;
import org.apache.spark.network.crypto.AuthServerBootstrap;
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
    return new NettySettings(
        conf,
        List.of(new AuthServerBootstrap(conf, holder)),
        List.of(new AuthClientBootstrap(conf, "app", holder)));
  }

  /** The port in a descriptor of that carrier. */
  public static int portOf(Descriptor descriptor) {
    return portOf(descriptor.addressBytes());
  }

  public static int portOf(Bytes address) {
    return Integer.parseInt(new String(address.toArray(), UTF_8).split(" ", 2)[0]);
  }

  /** These settings of Spark's, with one thread on each side. */
  public static TransportConf conf(Map<String, String> settings) {
    Map<String, String> all = new HashMap<>(settings);
    all.put("spark.shuffle.io.serverThreads", "1");
    all.put("spark.shuffle.io.clientThreads", "1");
    return new TransportConf("shuffle", new MapConfigProvider(all));
  }
}
