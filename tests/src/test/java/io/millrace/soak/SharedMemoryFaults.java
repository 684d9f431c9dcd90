package io.millrace.soak;

import static io.millrace.testing.PeerProcess.DONE;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.testing.Blocks;
import io.millrace.testing.PeerProcess;
import java.io.IOException;
import java.util.List;
import java.util.Random;

/** Faults over shared memory. One peer outlives neighbours that die or freeze in mid-transfer. */
final class SharedMemoryFaults {
  private final Cluster cluster;
  private final Random random;

  SharedMemoryFaults(Cluster cluster, Random random) {
    this.cluster = cluster;
    this.random = random;
  }

  void run(int count) throws Exception {
    try (PeerProcess survivor = start("survivor", Cluster.SHORT_TIMEOUT);
        PeerProcess bystander = start("sharing-bystander", "timeout=10s")) {
      survivor.meet(bystander);
      bystander.meet(survivor);
      for (int lost = 1; lost <= count; lost++) {
        // These bytes go through the windows that a fault frees, and would show late data.
        survivor.startLoad(bystander, Blocks.FEW);
        bystander.startLoad(survivor, Blocks.FEW);
        String signal = random.nextBoolean() ? "KILL" : "STOP";
        System.out.printf("  neighbour %d of %d: %s%n", lost, count, signal);
        lose("neighbour" + lost, signal, survivor);
        assertThat(List.of(survivor.stopLoad(bystander), bystander.stopLoad(survivor)))
            .as("the bystander's transfers")
            .containsOnly(DONE);
        survivor.awaitFullPool();
      }
      assertThat(survivor.transports() + bystander.transports())
          .contains("/memory")
          .doesNotContain("tcp");
      survivor.awaitSleep();
      survivor.finish();
    }
  }

  private void lose(String name, String signal, PeerProcess survivor) throws Exception {
    try (PeerProcess victim = start(name, Cluster.SHORT_TIMEOUT)) {
      victim.meet(survivor);
      survivor.meet(victim);
      victim.startLoad(survivor, Blocks.MANY);
      survivor.startLoad(victim, Blocks.MANY);
      Thread.sleep(random.nextInt(100));
      victim.child().signal(signal);
      assertThat(survivor.awaitLoad(victim)).matches(Cluster.GIVEN_UP);
      if (signal.equals("STOP")) {
        victim.child().signal("CONT");
        assertThat(victim.stopLoad(survivor)).matches("DONE|(TIMED_OUT|CONNECTION_LOST) .*");
      }
    }
  }

  private PeerProcess start(String name, String timeout) throws IOException {
    return cluster.onNearHost("sharedMemory=true", timeout).start(name);
  }
}
