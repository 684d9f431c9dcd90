package io.millrace.carrier.ucx.jucx;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.Memory;
import com.sun.jna.NativeLibrary;
import io.millrace.membership.StaticDirectory;
import io.millrace.testing.Await;
import io.millrace.testing.Blocks;
import io.millrace.testing.Loopback;
import io.millrace.testing.Verifier;
import io.millrace.transport.Transport;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** Loads and uses UCX while another thread keeps raising the signals that a JVM lives on. */
final class BusyJvm {
  private static final int SIGNALS = 31;
  private static final int SIGACTION_BYTES = 152;
  private static final AtomicLong FAULTS = new AtomicLong();

  private BusyJvm() {}

  public static void main(String[] arguments) throws Exception {
    Thread busy = new Thread(BusyJvm::raiseSignals);
    busy.setDaemon(true);
    busy.start();
    // The JDK takes a signal of its own when it first uses a channel.
    FileChannel.open(Path.of("/dev/null")).close();
    List<Long> before = handlers();
    try (Transport peer = Loopback.peer("peer", StaticDirectory.of(List.of())).start()) {
      Verifier.fetchAll(peer, "peer", Blocks.FEW.ids());
      long faults = FAULTS.get();
      Await.until("more signals are raised", () -> FAULTS.get() > faults + 100);
      List<Long> after = handlers();
      System.out.println(
          "handlers that changed: "
              + IntStream.rangeClosed(1, SIGNALS)
                  .filter(signal -> !before.get(signal - 1).equals(after.get(signal - 1)))
                  .boxed()
                  .toList());
      System.in.transferTo(OutputStream.nullOutputStream());
    }
  }

  private static List<Long> handlers() {
    return IntStream.rangeClosed(1, SIGNALS).mapToObj(BusyJvm::handler).toList();
  }

  private static long handler(int signal) {
    try (Memory action = new Memory(SIGACTION_BYTES)) {
      Object[] query = {signal, null, action};
      assertThat(NativeLibrary.getProcess().getFunction("sigaction").invokeInt(query)).isZero();
      return action.getLong(0);
    }
  }

  /** The JVM finds a stack overflow by SIGSEGV. */
  private static void raiseSignals() {
    while (true) {
      try {
        descend(0);
      } catch (StackOverflowError e) {
        FAULTS.incrementAndGet();
      }
    }
  }

  private static long descend(long depth) {
    return depth < 0 ? 0 : 1 + descend(depth + 1);
  }
}
