package io.millrace.carrier.ucx.jucx;

import io.millrace.carrier.ucx.RdmaPorts;
import io.millrace.config.Settings;
import io.millrace.log.Loggers;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.slf4j.Logger;

/**
 * Chooses network devices. Left alone, UCX listens on every interface, and may dial from one that
 * leads nowhere.
 */
final class Devices {
  private static final Logger LOG = Loggers.of(Devices.class);
  private static final String VARIABLE = "UCX_NET_DEVICES";

  private Devices() {}

  /**
   * The devices that the user named, or else the RDMA ports and, if UCX may use TCP, the interface
   * of the host's own address. UCX's own variable can only take some of those away.
   *
   * @throws IOException if none is left, with the causes
   */
  static List<String> choose(Settings settings, InetAddress host, boolean mayUseTcp)
      throws IOException {
    List<String> named = settings.get(Settings.DEVICES);
    Predicate<String> wanted =
        named.isEmpty() ? Devices::variableAllows : name -> isIn(named, name);
    List<String> chosen = new ArrayList<>(RdmaPorts.all().stream().filter(wanted).toList());
    List<String> interfaces = interfaces().stream().filter(name -> isIn(named, name)).toList();
    if (!named.isEmpty() && chosen.isEmpty() && interfaces.isEmpty()) {
      throw new IOException(
          "%s names the devices %s, and this host has %s and %s. Name one of those, or leave it empty."
              .formatted(Settings.DEVICES.key(), named, interfaces(), RdmaPorts.all()));
    }
    List<String> obstacles = new ArrayList<>();
    if (!chosen.isEmpty()) {
      Rdma.objection(settings).ifPresent(obstacles::add);
      chosen.removeIf(port -> !obstacles.isEmpty());
    }
    chosen.addAll(interfaces);
    if (mayUseTcp && (named.isEmpty() || chosen.isEmpty())) {
      try {
        chosen.add(ownInterface(host));
      } catch (IOException e) {
        obstacles.add(String.valueOf(e.getMessage()));
      }
    }
    if (chosen.isEmpty()) {
      throw new IOException(
          obstacles.isEmpty()
              ? VARIABLE + " names no RDMA port of this host. Unset it."
              : String.join(" ", obstacles));
    }
    obstacles.forEach(why -> LOG.warn("UCX uses only {}: {}", String.join(", ", chosen), why));
    return chosen;
  }

  /** UCX binds an interface's first address, and must listen on no other than the host's own. */
  private static String ownInterface(InetAddress host) throws IOException {
    // Loopback answers at more addresses than it lists.
    NetworkInterface found =
        host.isLoopbackAddress()
            ? NetworkInterface.getByName("lo")
            : NetworkInterface.getByInetAddress(host);
    if (found == null) {
      throw new IOException(
          "No network interface has the address %s. Name the one that reaches the other executors in %s."
              .formatted(host.getHostAddress(), Settings.DEVICES.key()));
    }
    String name = found.isVirtual() ? found.getParent().getName() : found.getName();
    String cure = "To use it all the same, name %s in %s.".formatted(name, Settings.DEVICES.key());
    if (!variableAllows(name)) {
      throw new IOException(
          "UCX stays off TCP, since %s leaves out %s, which has this process's address. %s"
              .formatted(VARIABLE, name, cure));
    }
    InetAddress first = Libc.firstAddress(name, host instanceof Inet6Address);
    if (!host.equals(first)) {
      throw new IOException(
          "UCX stays off TCP, since it would listen on the first address of %s, which is %s and not %s. %s"
              .formatted(
                  name,
                  first == null ? "none" : first.getHostAddress(),
                  host.getHostAddress(),
                  cure));
    }
    return name;
  }

  private static List<String> interfaces() throws IOException {
    return NetworkInterface.networkInterfaces().map(NetworkInterface::getName).sorted().toList();
  }

  private static boolean variableAllows(String device) {
    String list = System.getenv().getOrDefault(VARIABLE, "all");
    return list.startsWith("^") != isIn(List.of(list.replace("^", "").split(",", -1)), device);
  }

  private static boolean isIn(List<String> names, String device) {
    return names.contains(device) || names.contains("all");
  }
}
