package io.millrace.tools.options;

import io.millrace.config.Setting;
import io.millrace.config.Settings;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Option;

/** Where a command listens, and with which settings. Without {@code --host}, on loopback alone. */
public final class HostOptions {
  private static final String LOOPBACK = "lo";

  @Option(
      names = "--host",
      paramLabel = "ADDRESS",
      converter = Converters.Address.class,
      defaultValue = "127.0.0.1",
      description =
          "This host's address. UCX listens on its interface, with no authentication: name only one"
              + " on a network that you trust.")
  InetAddress address = InetAddress.getLoopbackAddress();

  @Option(
      names = "--conf",
      paramLabel = "KEY=VALUE",
      showDefaultValue = Visibility.NEVER,
      description = "A setting, such as windowSize=2m. Millrace's prefix may be left out.")
  Map<String, String> conf = new LinkedHashMap<>();

  private boolean warned;

  public InetAddress address() {
    return address;
  }

  /** What was given, under full keys. A mistyped one is refused: it would spoil the result. */
  public Map<String, String> configuration() {
    Map<String, String> spelt = new TreeMap<>();
    conf.forEach(
        (key, value) -> {
          String full = fullKey(key.strip());
          String other = spelt.put(full, value);
          if (other != null && !other.equals(value)) {
            throw new Mistake(
                "%s is given as %s and as %s: keep one.".formatted(full, other, value));
          }
        });
    check(spelt);
    Map<String, String> full = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    full.putAll(spelt);
    return full;
  }

  /** These options, with Millrace's settings of a job beneath them, and none of Spark's. */
  public HostOptions within(Map<String, String> job) {
    Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    all.putAll(job);
    if (address.isLoopbackAddress() && !configuration().containsKey(Settings.DEVICES.key())) {
      all.remove(Settings.DEVICES.key());
    }
    HostOptions ours = new HostOptions();
    ours.address = address;
    ours.warned = true;
    Settings.table().stream()
        .map(Setting::key)
        .filter(all::containsKey)
        .forEach(key -> ours.conf.put(key, all.get(key)));
    return ours;
  }

  /** These options, with one setting changed. */
  public HostOptions with(Setting<?> setting, String value) {
    HostOptions changed = within(configuration());
    changed.conf.put(setting.key(), value);
    return changed;
  }

  /** The settings of a command that runs nothing but Millrace. */
  public Settings settings() {
    Map<String, String> full = configuration();
    for (String key : full.keySet()) {
      if (!key.toLowerCase(Locale.ROOT).startsWith(Settings.PREFIX)) {
        throw new Mistake(key + " is not a setting of Millrace.");
      }
    }
    if (address.isLoopbackAddress()) {
      if (!Settings.of(full).get(Settings.DEVICES).stream().allMatch(LOOPBACK::equals)) {
        throw new Mistake("Devices beyond loopback need --host too, with this host's address.");
      }
      // Otherwise UCX_NET_DEVICES or an RDMA card would open a port to the network.
      full.put(Settings.DEVICES.key(), LOOPBACK);
    }
    return Settings.of(full);
  }

  /** The same options for a child process, which listens on {@code host}. */
  public List<String> arguments(InetAddress host) {
    List<String> arguments = new ArrayList<>(List.of("--host=" + host.getHostAddress()));
    configuration().forEach((key, value) -> arguments.add("--conf=" + key + "=" + value));
    return arguments;
  }

  public void warnIfExposed() {
    if (!address.isLoopbackAddress() && !settings().get(Settings.CARRIER).equals("netty")) {
      Console.say(
          "warning: UCX has no authentication. While this runs, whoever can reach %s can write into its memory."
              .formatted(address.getHostAddress()));
    }
  }

  private void check(Map<String, String> configuration) {
    Settings settings;
    try {
      settings = Settings.of(configuration);
    } catch (IllegalArgumentException e) {
      throw new Mistake(String.valueOf(e.getMessage()));
    }
    if (!settings.unknownKeys().isEmpty()) {
      throw new Mistake(String.join(" ", settings.unknownKeys()));
    }
    if (!warned) {
      warned = true;
      settings.warnings().forEach(warning -> Console.say("warning: " + warning));
    }
  }

  private static String fullKey(String key) {
    return key.toLowerCase(Locale.ROOT).startsWith("spark.") ? key : Settings.PREFIX + key;
  }
}
