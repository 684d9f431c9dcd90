package io.millrace.spark.executor;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.config.Ports;
import io.millrace.config.Settings;
import io.millrace.connection.Carrier;
import io.millrace.fabric.Binding;
import io.millrace.log.Loggers;
import io.millrace.metrics.Metrics;
import io.millrace.rules.CarrierRules;
import io.millrace.serve.BlockStore;
import io.millrace.spark.compat.SparkVersion;
import io.millrace.spark.driver.DriverClient;
import io.millrace.spark.netty.NettyNetwork;
import io.millrace.spark.netty.NettySettings;
import io.millrace.transport.Transport;
import io.millrace.transport.TransportBuilder;
import java.io.IOException;
import java.net.InetAddress;
import java.util.Optional;
import org.apache.spark.SparkEnv;
import org.apache.spark.storage.BlockManagerId;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/** Starts the carriers that an executor may and can use, and tells the driver of the others. */
final class CarrierStart implements AutoCloseable {
  private static final Logger LOG = Loggers.of(CarrierStart.class);

  private final SparkEnv env;
  private final Settings settings;
  private final BlockManagerId self;
  private final DriverClient driver;
  private @Nullable NettyNetwork netty;

  CarrierStart(SparkEnv env, Settings settings, BlockManagerId self, DriverClient driver) {
    this.env = env;
    this.settings = settings;
    this.self = self;
    this.driver = driver;
  }

  /** Never throws: what cannot start is left out, with a warning. */
  Network start(BlockStore store, Metrics metrics) {
    TransportBuilder builder =
        Transport.builder(self.executorId())
            .settings(settings)
            .serve(store)
            .metrics(metrics)
            .hasFallback(settings.get(Settings.FALLBACK_ENABLED));
    CarrierRules rules = SparkVersion.carrierRules(env.conf(), settings);
    String noNetty = rules.against(Carrier.NETTY).isEmpty() ? addNetty(builder) : "";
    String reason = rules.against(Carrier.UCX).or(this::lacksBinding).orElse("");
    if (reason.isEmpty()) {
      try {
        return started(withUcx(builder).start(), Carrier.UCX);
      } catch (Throwable e) {
        reason = giveUp(Carrier.UCX, e);
      }
    }
    try {
      if (netty != null) {
        return started(
            builder.host(InetAddress.getByName(self.host())).startWithoutUcx(), Carrier.NETTY);
      }
    } catch (Throwable e) {
      noNetty = giveUp(Carrier.NETTY, e);
    }
    return new Network.SparksFetcher(
        noNetty.isEmpty() ? reason : reason + " The Netty carrier did not start: " + noNetty);
  }

  /** After the transport. */
  @Override
  public void close() {
    if (netty != null) {
      netty.close();
    }
  }

  /** That is no fault, so it gets no warning while the other carrier serves. */
  private Optional<String> lacksBinding() {
    Optional<String> absence = Binding.absence();
    if (netty == null) {
      return absence.map(
          why -> giveUp(Carrier.UCX, new IOException("No other carrier runs, and " + why)));
    }
    absence.ifPresent(why -> driver.publishWithout(Carrier.UCX, self.executorId(), why));
    return absence;
  }

  /** Returns why it could not, or an empty text. */
  private String addNetty(TransportBuilder builder) {
    try {
      netty =
          new NettyNetwork(
              NettySettings.of(env.conf(), env.securityManager()),
              self.host(),
              Ports.parse(settings.get(Settings.PORT_RANGE)));
      builder.netty(netty, driver.directory(Carrier.NETTY));
      return "";
    } catch (Throwable e) {
      return giveUp(Carrier.NETTY, e);
    }
  }

  private TransportBuilder withUcx(TransportBuilder builder) throws IOException {
    if (env.securityManager().isAuthenticationEnabled()) {
      builder.secret(env.securityManager().getSecretKey().getBytes(UTF_8));
    }
    return builder
        .application(env.conf().getAppId())
        .host(InetAddress.getByName(self.host()))
        .directory(driver.directory(Carrier.UCX))
        .onUcxLost(reason -> giveUp(Carrier.UCX, new IOException(reason)));
  }

  private Network started(Transport transport, Carrier preferred) {
    LOG.info("Executor {} serves shuffle blocks over {}.", self.executorId(), preferred.words());
    return new Network.Carriers(transport, driver.directory(preferred));
  }

  /** Spares the others the wait for this carrier, and returns the reason. */
  private String giveUp(Carrier carrier, Throwable cause) {
    String reason =
        cause instanceof IOException ? String.valueOf(cause.getMessage()) : cause.toString();
    LOG.debug("A carrier did not start.", cause);
    LOG.warn("Executor {} cannot use {}: {}", self.executorId(), carrier.words(), reason);
    driver.publishWithout(carrier, self.executorId(), reason);
    return reason;
  }
}
