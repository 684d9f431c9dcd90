package io.millrace.carrier.netty;

import java.util.List;
import org.apache.spark.network.client.TransportClientBootstrap;
import org.apache.spark.network.crypto.AuthClientBootstrap;
import org.apache.spark.network.crypto.AuthServerBootstrap;
import org.apache.spark.network.sasl.SecretKeyHolder;
import org.apache.spark.network.server.TransportServerBootstrap;
import org.apache.spark.network.util.MapConfigProvider;
import org.apache.spark.network.util.TransportConf;
import org.jspecify.annotations.Nullable;

/** What Spark's own block transfer service is built from. */
public record NettySettings(
    TransportConf transport,
    List<TransportServerBootstrap> serverBootstraps,
    List<TransportClientBootstrap> clientBootstraps) {

  /** Spark's defaults, without authentication. */
  public static NettySettings defaults() {
    return of(new TransportConf("shuffle", MapConfigProvider.EMPTY), "", null);
  }

  /** {@code secrets} is null unless Spark authenticates. */
  public static NettySettings of(
      TransportConf transport, String application, @Nullable SecretKeyHolder secrets) {
    return secrets == null
        ? new NettySettings(transport, List.of(), List.of())
        : new NettySettings(
            transport,
            List.of(new AuthServerBootstrap(transport, secrets)),
            List.of(new AuthClientBootstrap(transport, application, secrets)));
  }

  boolean encrypted() {
    return transport.encryptionEnabled()
        || transport.saslEncryption()
        || Boolean.parseBoolean(transport.get("spark.ssl.rpc.enabled", "false").strip());
  }
}
