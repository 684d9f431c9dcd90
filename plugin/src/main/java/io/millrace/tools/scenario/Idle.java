package io.millrace.tools.scenario;

import io.millrace.tools.path.DataPath;
import io.millrace.tools.servers.Closer;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/**
 * The share of a core that each whole process takes while its connection is open and unused. Paths
 * are watched one after another, since their readers would share a process.
 */
final class Idle {
  /** The kernel counts in ticks of 10 ms, so this resolves a quarter of a percent. */
  private static final Duration WATCH = Duration.ofSeconds(4);

  private Idle() {}

  static void run(Rig rig) throws IOException, InterruptedException {
    for (DataPath path : rig.paths) {
      try (Closer closer = new Closer()) {
        String transport = rig.connect(path, 1, closer).transport();
        ProcessHandle reader = ProcessHandle.current();
        ProcessHandle server = rig.ownServers().process(path, 0).handle();
        Rig.announce(Scenario.IDLE + ", " + path.name(), rig.options.warmUp.plus(WATCH));
        Thread.sleep(rig.options.warmUp.toMillis());
        long start = System.nanoTime();
        long readerBefore = cpuNanos(reader);
        long serverBefore = cpuNanos(server);
        Thread.sleep(WATCH.toMillis());
        double elapsed = (double) (System.nanoTime() - start);
        rig.report.add(
            Scenario.IDLE.name(),
            0,
            List.of(
                figure(
                    "reader", path.name(), transport, (cpuNanos(reader) - readerBefore) / elapsed),
                figure(
                    "server",
                    path.name(),
                    transport,
                    (cpuNanos(server) - serverBefore) / elapsed)));
      }
    }
  }

  private static Figure figure(String side, String path, String transport, double share) {
    return new Figure(
        new Measure(side, Measure.Unit.PERCENT_OF_A_CORE), path, transport, List.of(100 * share));
  }

  private static long cpuNanos(ProcessHandle process) throws IOException {
    return process
        .info()
        .totalCpuDuration()
        .orElseThrow(() -> new IOException("Process %d has ended.".formatted(process.pid())))
        .toNanos();
  }
}
