package io.millrace.soak;

import static io.millrace.testing.PeerProcess.DONE;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.testing.Blocks;
import io.millrace.testing.PeerProcess;
import java.io.IOException;
import java.util.Random;

/** Faults over shared memory. One peer outlives neighbours that die or freeze in mid-transfer. */
final class Neighbours {
  private final Cluster cluster;
  private final Random random;
  private int lost;

  Neighbours(Cluster cluster, Random random) {
    this.cluster = cluster;
    this.random = random;
  }

  /** Returns the windows that UCX never gave back to a survivor. */
  long run(int count) throws Exception {
    long kept = 0;
    while (lost < count) {
      kept += runUntilJammed(count);
    }
    return kept;
  }

  /** A jam ends a survivor's use of shared memory, so the faults after it need a new one. */
  private long runUntilJammed(int count) throws Exception {
    try (PeerProcess survivor = start("survivor" + lost, Cluster.SHORT_TIMEOUT);
        PeerProcess bystander = start("sharing-bystander" + lost, "timeout=10s")) {
      survivor.meet(bystander);
      bystander.meet(survivor);
      bystander.fetchAll(survivor);
      boolean jammed = false;
      while (lost < count && !jammed) {
        // These bytes go through the windows that a fault frees, and would show late data.
        survivor.startLoad(bystander, Blocks.FEW);
        String signal = random.nextBoolean() ? "KILL" : "STOP";
        System.out.printf("  neighbour %d of %d: %s%n", ++lost, count, signal);
        lose("neighbour" + lost, signal, survivor);
        String outcome = survivor.stopLoad(bystander);
        assertThat(outcome).as("the other connection").matches("DONE|TIMED_OUT .*");
        jammed = !outcome.equals(DONE) || !survivor.keepsUpWith(bystander);
      }
      if (jammed) {
        System.out.println("  it jammed a queue of the survivor's");
        survivor.reconnect(bystander);
        bystander.reconnect(survivor);
        assertThat(survivor.transports() + bystander.transports()).contains("tcp");
      } else {
        assertThat(survivor.transports()).contains("/memory").doesNotContain("tcp");
      }
      Thread.sleep(2 * Cluster.TIMEOUT.toMillis());
      long kept = survivor.windowsInUse();
      assertThat(survivor.child().finish()).as("the survivor's exit status").isZero();
      return kept;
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
      assertThat(survivor.awaitLoad(victim)).matches("(TIMED_OUT|CONNECTION_LOST) .*");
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
