package io.millrace.tools.doctor;

import io.millrace.carrier.ucx.RdmaPorts;
import io.millrace.carrier.ucx.Ucx;
import io.millrace.config.Ports;
import io.millrace.config.Settings;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The checks that need no UCX. */
public record HostChecks(Settings settings) {
  private static final int PORTS_NEEDED = 2;
  private static final int PORTS_ADVISED = 16;
  private static final long SHARED_MEMORY_ADVISED = 64 << 20;

  /** For sockets, jars and the files that tasks write. */
  private static final int OTHER_FILES = 1024;

  public List<Finding> run() throws IOException {
    String system = System.getProperty("os.name") + " on " + System.getProperty("os.arch");
    if (!system.startsWith("Linux ")) {
      return List.of(
          Finding.problem(
              "system", "Millrace's executors do not run on %s.".formatted(system), "Use Linux."));
    }
    return List.of(
        Finding.ok("system", "%s, Java %s.".formatted(system, System.getProperty("java.version"))),
        lockedMemory(),
        openFiles(),
        sharedMemory(),
        ports());
  }

  private Finding lockedMemory() throws IOException {
    String check = "locked-memory";
    long limit = limit("Max locked memory");
    String detail = limit == Long.MAX_VALUE ? "No limit" : "The limit is " + size(limit);
    if (RdmaPorts.all().isEmpty()) {
      return Finding.ok(check, detail + ". Only RDMA locks memory, and this host has none.");
    }
    return Ucx.get()
        .lockedMemoryShortage(settings)
        .map(shortage -> Finding.warningOf(check, shortage))
        .orElseGet(() -> Finding.ok(check, detail + "."));
  }

  private Finding openFiles() throws IOException {
    String check = "open-files";
    long limit = limit("Max open files");
    long needed = 2 * settings.get(Settings.MAX_OPEN_FILES) + OTHER_FILES;
    return limit >= needed
        ? Finding.ok(check, "The limit is %d.".formatted(limit))
        : Finding.warning(
            check,
            "The limit is %d, and an executor may need %d.".formatted(limit, needed),
            "Raise it (ulimit -n), or lower %s.".formatted(Settings.MAX_OPEN_FILES.key()));
  }

  private Finding sharedMemory() {
    String check = "shared-memory";
    long free = new File("/dev/shm").getUsableSpace();
    String detail = "/dev/shm has %s free".formatted(size(free));
    if (!settings.get(Settings.SHARED_MEMORY)) {
      return Finding.ok(check, detail + ". It is not used while sharedMemory is off.");
    }
    return free >= SHARED_MEMORY_ADVISED
        ? Finding.ok(check, detail + ".")
        : Finding.warning(
            check,
            "%s, and should have %s or more.".formatted(detail, size(SHARED_MEMORY_ADVISED)),
            "Enlarge it (--shm-size in Docker, an emptyDir of medium Memory in Kubernetes), or turn off %s."
                .formatted(Settings.SHARED_MEMORY.key()));
  }

  private Finding ports() throws IOException {
    String check = "ports";
    String key = Settings.PORT_RANGE.key();
    String range = settings.get(Settings.PORT_RANGE);
    if (range.isEmpty()) {
      return Finding.ok(check, "No range is set. Behind a firewall, set %s.".formatted(key));
    }
    int free = 0;
    for (int port : Ports.parse(range).orElseThrow().inTurn()) {
      free += Ports.isFree(port) ? 1 : 0;
    }
    String detail = "Free ports in %s: %d.".formatted(range, free);
    String cure =
        "Widen %s to %d free ports for each executor on this host.".formatted(key, PORTS_ADVISED);
    if (free < PORTS_NEEDED) {
      return Finding.problem(check, detail, cure);
    }
    return free < PORTS_ADVISED ? Finding.warning(check, detail, cure) : Finding.ok(check, detail);
  }

  /** This process's soft limit. */
  private static long limit(String name) throws IOException {
    Matcher number =
        Pattern.compile(name + " +(\\d+)").matcher(Files.readString(Path.of("/proc/self/limits")));
    return number.find() ? Long.parseLong(number.group(1)) : Long.MAX_VALUE;
  }

  private static String size(long bytes) {
    return bytes < 1 << 20 ? (bytes >> 10) + " KiB" : (bytes >> 20) + " MiB";
  }
}
