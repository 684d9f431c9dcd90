package io.millrace.carrier.ucx.jucx;

import static io.millrace.testing.PeerProcess.DONE;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.testing.Blocks;
import io.millrace.testing.Host;
import io.millrace.testing.Loopback;
import io.millrace.testing.PeerProcess;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Two hosts share an IPv6 subnet, on an interface whose IPv4 addresses lead nowhere. */
@Tag(Loopback.UCX)
class Ipv6Test {
  @Test
  void usesTheFamilyOfItsOwnAddressAndRefusesTheOther() throws Exception {
    try (Host left = new Host();
        Host right = left.neighbour()) {
      left.wire("net0", "10.0.1.1", right, "10.0.2.1");
      left.run("ip address add fd01::1/64 nodad dev net0");
      right.run("ip address add fd01::2/64 nodad dev net0");
      try (PeerProcess server = PeerProcess.with().on(left, "fd01::1").start("server");
          PeerProcess six = PeerProcess.with().on(right, "fd01::2").start("six", server);
          PeerProcess four = PeerProcess.with().on(left, "10.0.1.1").start("four", server)) {
        assertThat(six.fetch(server, Blocks.MANY)).isEqualTo(DONE);
        assertThat(four.fetch(server, Blocks.FEW)).contains("unreachable");

        six.fetchAll(server);
        four.finish();
        six.finish();
        server.finish();
      }
    }
  }
}
