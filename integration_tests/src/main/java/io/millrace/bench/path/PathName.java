package io.millrace.bench.path;

import io.millrace.bench.netty.NettyPath;
import io.millrace.carrier.netty.NettySettings;
import io.millrace.config.Settings;
import io.millrace.spark.compat.SparkVersion;
import io.millrace.tools.path.DataPath;
import io.millrace.tools.path.TransportPath;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.spark.SecurityManager;
import org.apache.spark.SparkConf;
import scala.Option;

/** The paths that the benchmark compares. */
public enum PathName {
  NETTY,
  NETTY_CARRIER,
  UCX_TCP,
  UCX_SHM;

  private static final Pattern TCP = Pattern.compile("tcp/.*");
  private static final Pattern SHARED_MEMORY = Pattern.compile("(posix|sysv|cma|knem|xpmem)/.*");

  /** Millrace's settings for this path, on the one device that has this address. */
  public Settings settings(Map<String, String> configuration, InetAddress host) throws IOException {
    NetworkInterface device = NetworkInterface.getByInetAddress(host);
    if (device == null) {
      throw new IOException(
          "No device of this host has the address %s.".formatted(host.getHostAddress()));
    }
    Map<String, String> own = new HashMap<>(configuration);
    own.put(Settings.SHARED_MEMORY.key(), Boolean.toString(this == UCX_SHM));
    own.put(Settings.DEVICES.key(), device.getName());
    if (this == NETTY_CARRIER) {
      own.put(Settings.CARRIER.key(), "netty");
    }
    return Settings.of(own);
  }

  public boolean isUcxAlone() {
    return this == UCX_TCP || this == UCX_SHM;
  }

  public DataPath open(Map<String, String> configuration, InetAddress host) throws IOException {
    if (this == NETTY) {
      return new NettyPath(configuration, host);
    }
    return new TransportPath(
        toString(),
        this == UCX_SHM ? SHARED_MEMORY : TCP,
        settings(configuration, host),
        host,
        () -> sparks(configuration));
  }

  private static NettySettings sparks(Map<String, String> configuration) {
    SparkConf conf = new SparkConf(false).set("spark.app.id", "bench");
    configuration.forEach(conf::set);
    return SparkVersion.nettySettings(
        conf,
        new SecurityManager(conf, Option.empty(), SecurityManager.$lessinit$greater$default$3()));
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
