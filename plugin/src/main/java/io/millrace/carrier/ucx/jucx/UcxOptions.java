package io.millrace.carrier.ucx.jucx;

import io.millrace.wire.Digest;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.openucx.jucx.ucp.UcpParams;

/** How Millrace configures UCX, and which of that must match between peers. */
public final class UcxOptions {
  /** At UCX's default of 8k, large blocks move at half of Netty's speed. */
  private static final String SEGMENT_SIZE = "256k";

  /** The user's variables that may differ from host to host without harm. */
  private static final Pattern LOCAL_VARIABLES =
      Pattern.compile(
          "UCX_(HOME|LOG_.*|DEBUG_SIGNO|NET_DEVICES|HANDLE_ERRORS|ERROR_SIGNALS|MEM_EVENTS|MM_ERROR_HANDLING|TCP_PORT_RANGE|WARN_.*)");

  /** Variables, since on 1.13 {@code setConfig} has no effect on these. */
  private static final Map<String, String> SHARED_MEMORY =
      Map.of(
          // Without this, peer error handling rules shared memory out.
          "UCX_MM_ERROR_HANDLING", "y",
          // This allows the single copy, which SharedLink makes safe.
          "UCX_CMA_MEMORY_INVALIDATE", "y",
          // A queue has one sender, and with UCX's own sizes it would take 8 MiB.
          "UCX_MM_FIFO_SIZE", "64",
          "UCX_MM_RX_BUFS_GROW", "96");

  private UcxOptions() {}

  /** The parameters of a context for these devices. UCX must be loaded. */
  public static UcpParams network(List<String> devices) {
    UcpParams params = activeMessages().setConfig("NET_DEVICES", String.join(",", devices));
    // Whatever UCX_TLS says: a link over shared memory has to be closed in a way of its own.
    params.setConfig("SHM_DEVICES", "");
    String transports = Rdma.transports(devices);
    if (transports != null) {
      params.setConfig("TLS", transports);
    }
    setTransport(params, "TCP_", "TX_SEG_SIZE", SEGMENT_SIZE);
    setTransport(params, "TCP_", "RX_SEG_SIZE", SEGMENT_SIZE);
    // A blocking connect would stall the loop for minutes on a host that drops packets.
    setTransport(params, "TCP_", "CONN_NB", "y");
    if (UcxLibrary.abortsOnASecondCompletion()) {
      // UCX completes a half-sent zero-copy segment twice if the peer resets the connection.
      params.setConfig("ZCOPY_THRESH", "inf");
      // The protocols that UCX has used since 1.16 ignore that threshold in a rendezvous.
      params.setConfig("PROTOS", "^rndv/am/zcopy");
    }
    return params;
  }

  /** The same, in the family of the host's own address. Left alone, UCX prefers IPv4. */
  static UcpParams network(List<String> devices, InetAddress host) {
    UcpParams params = network(devices);
    setTransport(
        params, "TCP_", "AF_PRIO", host instanceof Inet6Address ? "inet6,inet" : "inet,inet6");
    return params;
  }

  /** The parameters of a context for shared memory alone. UCX must be loaded. */
  public static UcpParams sharedMemory() {
    SHARED_MEMORY.forEach(Environment::setUnlessSet);
    UcpParams params = activeMessages().setConfig("TLS", "sm");
    // Only a reader may copy: a late write would land in a window that has been reused.
    params.setConfig("RNDV_SCHEME", "auto");
    return params.setConfig("PROTOS", "^rndv/put/*,rndv/rkey_ptr*");
  }

  private static UcpParams activeMessages() {
    return new UcpParams().requestAmFeature().requestWakeupFeature().setMtWorkersShared(true);
  }

  /** What must be equal on both sides. */
  static Digest digest(String version) {
    NavigableMap<String, String> entries = new TreeMap<>(System.getenv());
    entries
        .keySet()
        .removeIf(name -> !name.startsWith("UCX_") || LOCAL_VARIABLES.matcher(name).matches());
    // A child process inherits ours.
    SHARED_MEMORY.forEach(entries::remove);
    Rdma.SHORT_QUEUES.forEach(entries::remove);
    entries.put("the UCX version", version);
    // TCP's. A worker knows only the least of all its devices, which differs with RDMA.
    entries.put("the UCX segment size", SEGMENT_SIZE);
    return new Digest(entries);
  }

  /** UCX knows a transport's keys only without their prefix before 1.17, and only with it since. */
  private static void setTransport(UcpParams params, String prefix, String key, String value) {
    params.setConfig(UcxLibrary.isOlderThan(1, 17) ? key : prefix + key, value);
  }
}
