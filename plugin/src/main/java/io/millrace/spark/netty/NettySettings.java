package io.millrace.spark.netty;

import io.millrace.spark.compat.SparkVersion;
import java.util.List;
import org.apache.spark.SecurityManager;
import org.apache.spark.SparkConf;
import org.apache.spark.network.client.TransportClientBootstrap;
import org.apache.spark.network.crypto.AuthClientBootstrap;
import org.apache.spark.network.crypto.AuthServerBootstrap;
import org.apache.spark.network.server.TransportServerBootstrap;
import org.apache.spark.network.util.TransportConf;

/** What Spark's own block transfer service is built from. */
public record NettySettings(
    TransportConf transport,
    List<TransportServerBootstrap> serverBootstraps,
    List<TransportClientBootstrap> clientBootstraps) {

  public static NettySettings of(SparkConf conf, SecurityManager security) {
    TransportConf transport = SparkVersion.shuffleTransportConf(conf, security);
    return security.isAuthenticationEnabled()
        ? new NettySettings(
            transport,
            List.of(new AuthServerBootstrap(transport, security)),
            List.of(new AuthClientBootstrap(transport, conf.getAppId(), security)))
        : new NettySettings(transport, List.of(), List.of());
  }

  boolean encrypted() {
    return transport.encryptionEnabled()
        || transport.saslEncryption()
        || Boolean.parseBoolean(transport.get("spark.ssl.rpc.enabled", "false").strip());
  }
}
