package io.millrace.bench.scale;

import io.millrace.config.Settings;
import io.millrace.loop.Clock;
import io.millrace.membership.Registry;
import io.millrace.spark.driver.DriverClient;
import io.millrace.spark.driver.DriverDirectory;
import io.millrace.spark.report.Ledger;
import io.millrace.spark.report.Report;
import java.time.Duration;
import java.util.Optional;
import org.apache.spark.SecurityManager;
import org.apache.spark.SparkConf;
import org.apache.spark.rpc.RpcEnv;
import org.apache.spark.rpc.RpcEnv$;
import scala.Option;

/** Millrace's real endpoints on Spark's RPC, on loopback, without the rest of a driver. */
final class Driver implements AutoCloseable {
  static final String HOST = "127.0.0.1";

  final Registry registry = new Registry(Settings.defaults(), Clock.SYSTEM);
  final Ledger ledger =
      new Ledger(registry, () -> Report.EMPTY, Optional::empty, Duration.ofMinutes(2));
  private final RpcEnv rpc = newRpc(new SparkConf(), /* clientMode= */ false);

  Driver() {
    new DriverDirectory(registry, ledger).listen(rpc);
  }

  /** An executor's end of Spark's RPC, with one connection. */
  record Line(SparkConf conf, RpcEnv rpc) implements AutoCloseable {
    static Line to(int port) {
      SparkConf conf =
          new SparkConf()
              .set("spark.driver.host", HOST)
              .set("spark.driver.port", Integer.toString(port))
              .set("spark.rpc.io.clientThreads", "1");
      return new Line(conf, newRpc(conf, /* clientMode= */ true));
    }

    DriverClient newClient() {
      return DriverClient.connect(conf, rpc).orElseThrow();
    }

    @Override
    public void close() {
      rpc.shutdown();
    }
  }

  int port() {
    return rpc.address().port();
  }

  @Override
  public void close() {
    rpc.shutdown();
  }

  private static RpcEnv newRpc(SparkConf conf, boolean clientMode) {
    SecurityManager security =
        new SecurityManager(conf, Option.empty(), SecurityManager.$lessinit$greater$default$3());
    return RpcEnv$.MODULE$.create("scale", HOST, 0, conf, security, clientMode);
  }
}
