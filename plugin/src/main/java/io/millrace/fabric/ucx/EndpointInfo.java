package io.millrace.fabric.ucx;

import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Asks UCX which transports it really chose for an endpoint. */
final class EndpointInfo {
  private static final int REPORT_BYTES = 8192;

  /** As in {@code lane[0]: 0:tcp/eth0.0 md[0] -> md[0]/tcp/sysdev[255] am am_bw#0}. */
  private static final Pattern DATA_LANE =
      Pattern.compile("lane\\[\\d+]:\\s+\\d+:(\\S+)\\.\\d+ md.* (am|am_bw|rma_bw)\\b");

  private EndpointInfo() {}

  static Set<String> transports(long endpoint) {
    try (Memory report = new Memory(REPORT_BYTES)) {
      report.clear();
      Pointer stream = Libc.fmemopen(report, REPORT_BYTES - 1, "w");
      if (stream == null) {
        return Set.of();
      }
      Libucp.ucp_ep_print_info(endpoint, stream);
      Libc.fclose(stream);
      return DATA_LANE
          .matcher(report.getString(0))
          .results()
          .map(lane -> lane.group(1))
          .collect(Collectors.toCollection(TreeSet::new));
    }
  }
}
