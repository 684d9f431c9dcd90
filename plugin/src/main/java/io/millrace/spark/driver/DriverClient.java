package io.millrace.spark.driver;

import static java.util.Objects.requireNonNull;

import io.millrace.connection.Carrier;
import io.millrace.log.Loggers;
import io.millrace.membership.Directory;
import io.millrace.spark.report.Report;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.SparkEnv;
import org.apache.spark.rpc.RpcEndpointRef;
import org.apache.spark.storage.BlockManagerId;
import org.apache.spark.util.RpcUtils;
import org.slf4j.Logger;

/** The driver, as an executor sees it. */
public final class DriverClient {
  private static final Logger LOG = Loggers.of(DriverClient.class);

  private final Map<Carrier, DriverDirectory> directories = new EnumMap<>(Carrier.class);
  private final RpcEndpointRef reports;

  private DriverClient(SparkEnv env) {
    for (Carrier carrier : Carrier.values()) {
      directories.put(carrier, new DriverDirectory(find(DriverEndpoint.directoryOf(carrier), env)));
    }
    reports = find(DriverEndpoint.REPORTS, env);
  }

  /** Blocks for three round trips. Empty if the driver has no directory yet, or does not answer. */
  public static Optional<DriverClient> connect(SparkEnv env) {
    try {
      return Optional.of(new DriverClient(env));
    } catch (Exception e) {
      LOG.debug("The driver's directory does not answer yet.", e);
      return Optional.empty();
    }
  }

  public Directory directory(Carrier carrier) {
    return requireNonNull(directories.get(carrier));
  }

  /** Spares readers the wait for an executor that will never be ready on that carrier. */
  public void publishWithout(Carrier carrier, String name, String reason) {
    requireNonNull(directories.get(carrier)).publishWithout(name, reason);
  }

  public void report(BlockManagerId self, Report report) {
    List<String> words = new ArrayList<>(List.of(self.executorId(), self.host()));
    words.addAll(report.toWords());
    reports.send(Request.REPORT.with(words));
  }

  private static RpcEndpointRef find(String endpoint, SparkEnv env) {
    return RpcUtils.makeDriverRef(endpoint, env.conf(), env.rpcEnv());
  }
}
