package io.millrace.bench.path;

import io.millrace.config.Settings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** The paths that the benchmark compares. */
public enum PathName {
  NETTY,
  UCX_TCP,
  UCX_SHM;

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
    return Settings.of(own);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
