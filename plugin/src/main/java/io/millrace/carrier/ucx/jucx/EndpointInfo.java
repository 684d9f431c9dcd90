package io.millrace.carrier.ucx.jucx;

import java.util.Set;
import java.util.regex.Pattern;

/** Asks UCX which transports it really chose for an endpoint. */
final class EndpointInfo {
  /** As in {@code lane[0]: 0:tcp/eth0.0 md[0] -> md[0]/tcp/sysdev[255] am am_bw#0}. */
  private static final Pattern DATA_LANE =
      Pattern.compile("lane\\[\\d+]:\\s+\\d+:(\\S+)\\.\\d+ md.* (am|am_bw|rma_bw)\\b");

  private EndpointInfo() {}

  static Set<String> transports(long endpoint) {
    return Printout.find(DATA_LANE, stream -> Libucp.ucp_ep_print_info(endpoint, stream));
  }
}
