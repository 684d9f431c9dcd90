package io.millrace.carrier.ucx.jucx;

import io.millrace.carrier.ucx.RdmaPorts;
import io.millrace.config.Settings;
import io.millrace.log.Loggers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/** Whether RDMA is safe in this process, and how UCX is set up for it. */
final class Rdma {
  private static final Logger LOG = Loggers.of(Rdma.class);

  /** The queues of every worker that a transport may have, and some room. */
  private static final long LOCKED_BY_UCX = 192 << 20;

  private static final int CAP_IPC_LOCK = 14;

  /**
   * Closing a reliable connection revokes the peer's access to our windows. Without a connection
   * (dc, srd) UCX would have to revoke the memory's key, which it never does for memory of ours.
   */
  private static final String SAFE_TRANSPORT = "rc";

  private static final Pattern MAY_BE_UNSAFE = Pattern.compile("\\^|all|ib|dc|srd");

  /** With UCX's own lengths, each worker would lock 57 MiB. A bulk transfer uses no queue. */
  static final Map<String, String> SHORT_QUEUES =
      Map.of("UCX_IB_RX_QUEUE_LEN", "512", "UCX_IB_TX_BUFS_GROW", "128");

  private Rdma() {}

  static Optional<String> objection(Settings settings) throws IOException {
    if (UcxLibrary.isOlderThan(1, 14)) {
      return Optional.of(
          ("UCX 1.13 may abort when an RDMA connection is given up before the peer has answered."
                  + " Install 1.14 or later, or set %s to the prefix of such an install.")
              .formatted(Settings.HOME.key()));
    }
    return lockedMemoryShortage(settings);
  }

  static Optional<String> lockedMemoryShortage(Settings settings) throws IOException {
    long needed = settings.get(Settings.MEMORY) + LOCKED_BY_UCX;
    long limit = Long.parseLong(find("limits", "Max locked memory +(\\d+)").orElse("-1"));
    if (limit < 0 || limit >= needed || mayExceedTheLimit()) {
      return Optional.empty();
    }
    return Optional.of(
        ("RDMA needs %d MiB of locked memory, and the limit is %d KiB. Raise it: 'ulimit -l"
                + " unlimited', LimitMEMLOCK=infinity in a systemd unit, or the capability IPC_LOCK"
                + " in a container.")
            .formatted(-(-needed >> 20), limit >> 10));
  }

  /** UCX's list of transports for these devices, or null to leave the user's in force. */
  static @Nullable String transports(List<String> devices) {
    String users = System.getenv("UCX_TLS");
    if (Collections.disjoint(devices, RdmaPorts.all())) {
      return users == null ? "tcp" : null;
    }
    SHORT_QUEUES.forEach(Environment::setUnlessSet);
    String safe = RdmaPorts.all().containsAll(devices) ? SAFE_TRANSPORT : "tcp," + SAFE_TRANSPORT;
    if (users != null && MAY_BE_UNSAFE.matcher(users).find()) {
      LOG.warn("Using {} in place of UCX_TLS={}, which allows dc or srd.", safe, users);
      return safe;
    }
    return users == null ? safe : null;
  }

  /** The capability counts only outside any user namespace. */
  private static boolean mayExceedTheLimit() throws IOException {
    String capabilities = find("status", "CapEff:\\s+(\\p{XDigit}+)").orElse("0");
    return (Long.parseUnsignedLong(capabilities, 16) >> CAP_IPC_LOCK & 1) == 1
        && find("uid_map", "0 +0 +(4294967295)").isPresent();
  }

  private static Optional<String> find(String file, String pattern) throws IOException {
    Matcher match = Pattern.compile(pattern).matcher(Files.readString(Path.of("/proc/self", file)));
    return match.find() ? Optional.of(match.group(1)) : Optional.empty();
  }
}
