package io.millrace.spark.executor;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.carrier.CarrierKind;
import io.millrace.carrier.Patience;
import io.millrace.carrier.netty.NettyCarrier;
import io.millrace.carrier.netty.NettySettings;
import io.millrace.carrier.ucx.Binding;
import io.millrace.config.Ports;
import io.millrace.config.Settings;
import io.millrace.log.Loggers;
import io.millrace.membership.Descriptor;
import io.millrace.metrics.Metrics;
import io.millrace.rules.Absence;
import io.millrace.rules.CarrierRules;
import io.millrace.serve.BlockStore;
import io.millrace.spark.compat.SparkVersion;
import io.millrace.spark.driver.DriverClient;
import io.millrace.transport.Transport;
import io.millrace.transport.TransportBuilder;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.SparkEnv;
import org.apache.spark.storage.BlockManagerId;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/** Starts the carriers that an executor may and can use, and says why it lacks the others. */
final class CarrierStart implements AutoCloseable {
  private static final Logger LOG = Loggers.of(CarrierStart.class);

  private final SparkEnv env;
  private final Settings settings;
  private final BlockManagerId self;
  private final DriverClient driver;
  private final Reporter reporter;
  private final List<String> reasons = new CopyOnWriteArrayList<>();
  private volatile @Nullable NettyCarrier netty;

  CarrierStart(
      SparkEnv env,
      Settings settings,
      BlockManagerId self,
      DriverClient driver,
      Reporter reporter) {
    this.env = env;
    this.settings = settings;
    this.self = self;
    this.driver = driver;
    this.reporter = reporter;
  }

  /** A carrier that cannot start is left out, with a warning. */
  Network start(BlockStore store, Metrics metrics) throws IOException {
    NettySettings sparks = SparkVersion.nettySettings(env.conf(), env.securityManager());
    Duration sparksWait = Duration.ofMillis(sparks.transport().connectionTimeoutMs());
    TransportBuilder builder =
        Transport.builder(self.executorId())
            .host(InetAddress.getByName(self.host()))
            .settings(settings)
            .patience(new Patience(sparksWait, !settings.get(Settings.FALLBACK_ENABLED)))
            .directory(driver)
            .serve(store)
            .metrics(metrics);
    CarrierRules rules = SparkVersion.carrierRules(env.conf(), settings);
    netty =
        attempt(
            CarrierKind.NETTY, rules.against(CarrierKind.NETTY), () -> addNetty(builder, sparks));
    // Without the Netty carrier, it is a fault that the jar has no binding for this platform.
    Optional<String> noUcx =
        netty == null && rules.asksForUcx()
            ? rules.against(CarrierKind.UCX)
            : rules.againstUcxHere();
    Transport transport =
        attempt(CarrierKind.UCX, noUcx, () -> withUcx(builder).startWithUcx(rules.asksForUcx()));
    if (transport == null && netty != null) {
      transport = attempt(CarrierKind.NETTY, Optional.empty(), builder::startWithoutUcx);
    }
    if (transport == null) {
      LOG.info("Executor {} serves shuffle blocks by Spark's fetcher alone.", self.executorId());
      return new Network.SparksFetcher(publishNoCarrier());
    }
    Descriptor offered = transport.descriptor();
    LOG.info(
        "Executor {} serves shuffle blocks over {}.",
        self.executorId(),
        Stream.of(CarrierKind.values())
            .filter(each -> each.isOfferedBy(offered))
            .map(CarrierKind::words)
            .collect(Collectors.joining(" and ")));
    return new Network.Carriers(transport, driver);
  }

  /** After the transport. */
  @Override
  public void close() {
    if (netty != null) {
      netty.close();
    }
  }

  private <T> @Nullable T attempt(
      CarrierKind carrier, Optional<String> ruledOut, Callable<T> start) {
    try {
      if (ruledOut.isEmpty()) {
        return start.call();
      }
      lack(carrier, new Absence(ruledOut.get(), /* isFault= */ false));
    } catch (Throwable e) {
      LOG.debug("A carrier did not start.", e);
      onFault(carrier, e instanceof IOException ? String.valueOf(e.getMessage()) : e.toString());
    }
    return null;
  }

  private NettyCarrier addNetty(TransportBuilder builder, NettySettings sparks) throws IOException {
    NettyCarrier carrier =
        new NettyCarrier(sparks, self.host(), Ports.parse(settings.get(Settings.PORT_RANGE)));
    builder.netty(carrier, carrier.port());
    return carrier;
  }

  private TransportBuilder withUcx(TransportBuilder builder) throws IOException {
    if (Binding.absence().isPresent()) {
      throw new IOException(Binding.absence().get());
    }
    if (env.securityManager().isAuthenticationEnabled()) {
      builder.secret(env.securityManager().getSecretKey().getBytes(UTF_8));
    }
    return builder.application(env.conf().getAppId()).onUcxLost(this::onUcxLost);
  }

  private void onUcxLost(String reason) {
    onFault(CarrierKind.UCX, reason);
    if (netty == null) {
      publishNoCarrier();
    }
  }

  private void onFault(CarrierKind carrier, String reason) {
    LOG.warn("Executor {} cannot use {}: {}", self.executorId(), carrier.words(), reason);
    lack(carrier, new Absence(reason, /* isFault= */ true));
  }

  private void lack(CarrierKind carrier, Absence why) {
    reasons.add(0, why.reason());
    reporter.addAbsence(carrier, why);
  }

  /** Spares the others the wait for this executor, and returns the reasons. */
  private String publishNoCarrier() {
    String all = reasons.stream().distinct().collect(Collectors.joining(" "));
    driver.publishNoCarrier(self.executorId(), all);
    return all;
  }
}
