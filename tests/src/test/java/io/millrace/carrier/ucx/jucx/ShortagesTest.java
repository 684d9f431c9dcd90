package io.millrace.carrier.ucx.jucx;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.testing.Host;
import io.millrace.testing.PeerProcess;
import org.junit.jupiter.api.Test;

/** Hosts on which UCX would run, but not safely. */
class ShortagesTest {
  /** Leaves the listing of each descriptor empty, as some sandboxes do. */
  private static final String HIDE =
      "mount -t tmpfs tmpfs /proc/$$/fdinfo && for fd in $(seq 0 300); do : >/proc/$$/fdinfo/$fd;"
          + " done && exec \"$@\"";

  @Test
  void doesNotStartWhereItsSocketsCannotBeFoundUnlessItIsTheOnlyPath() throws Exception {
    try (Host host = new Host();
        PeerProcess usual = blind(host, "fallback.enabled=true");
        PeerProcess forced = blind(host, "fallback.enabled=false")) {
      assertThat(usual.start("usual")).contains("/proc/self/fdinfo", "crash");
      assertThat(forced.start("forced")).isEqualTo(PeerProcess.DONE);
      forced.meet(forced);
      forced.fetchAll(forced);
    }
  }

  private static PeerProcess blind(Host host, String setting) throws Exception {
    return PeerProcess.with(setting).on(host, "127.0.0.1").under("sh", "-c", HIDE, "sh").launch();
  }
}
